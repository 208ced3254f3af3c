// A trait's method, and two closures of one function.
extern "C" {
    fn operation();
}

trait Relax {
    fn relax(&self, times: u32);
}

struct Mesh<T>(T);

impl<T> Relax for Mesh<T> {
    fn relax(&self, times: u32) {
        (0..times).for_each(|_| unsafe { operation() });
    }
}

fn main() {
    let mesh = Mesh(1.0f32);
    let stages: [Box<dyn FnOnce()>; 2] = [
        Box::new(|| Mesh(1.0f32).relax(1)),
        Box::new(move || mesh.relax(2)),
    ];
    for stage in stages {
        stage();
    }
}
