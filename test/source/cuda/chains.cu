/* Launches after each kind of call, each in a function that says what came before it. */
#include "test/gpu/programs/common.cuh"

#include <thread>

#define LAUNCH_IN(name)                                                                            \
    STEP void name(cudaStream_t stream)                                                            \
    {                                                                                              \
        axpy<<<1, 32, 0, stream>>>(device);                                                        \
        expect(cudaGetLastError());                                                                \
    }

LAUNCH_IN(after_allocation)
LAUNCH_IN(after_launch)
LAUNCH_IN(after_failure)
LAUNCH_IN(after_capture)
LAUNCH_IN(after_wait)
LAUNCH_IN(after_copy)
LAUNCH_IN(on_new_thread)

int main()
{
    cudaStream_t stream = new_stream(), captured = new_stream();
    cudaGraph_t graph;
    expect(cudaMalloc(&device, sizeof host));
    after_allocation(stream);
    for (int i = 0; i < 3; i++)
        after_launch(stream);

    axpy<<<1, 4096, 0, stream>>>(device);
    expect(cudaGetLastError(), false);
    after_failure(stream);

    expect(cudaStreamBeginCapture(captured, cudaStreamCaptureModeRelaxed));
    axpy<<<1, 32, 0, captured>>>(device);
    expect(cudaStreamEndCapture(captured, &graph));
    after_capture(stream);

    expect(cudaStreamSynchronize(stream));
    after_wait(stream);
    expect(cudaMemcpyAsync(device, host, sizeof host, cudaMemcpyHostToDevice, stream));
    after_copy(stream);

    /* The second gets the slot of the first, which ended with a launch. */
    for (int i = 0; i < 2; i++)
        std::thread(on_new_thread, stream).join();
    expect(cudaDeviceSynchronize());
}
