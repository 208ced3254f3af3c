// Launches through device lambdas, which an earlier one renumbers if MOVED is defined.
template <class Body> __global__ void each(Body body)
{
    body();
}

template <class Body> void repeat(int times, Body body)
{
    for (int i = 0; i < times; i++)
        each<<<1, 1>>>(body);
}

void step(int more)
{
#ifdef MOVED
    repeat(0, [] __device__() {});
#endif
    repeat(10, [] __device__() {});
    repeat(20 + more, [] __device__() {}); // the last
}

int main(int argc, char **)
{
    step(argc - 1);
    return cudaDeviceSynchronize();
}
