/* A shared object with NVTX tables of its own. */
#include <nvtx3/nvToolsExt.h>

int push_from_plugin(void);

int push_from_plugin(void)
{
    nvtxEventAttributes_t event = {.version = NVTX_VERSION,
                                   .size = NVTX_EVENT_ATTRIB_STRUCT_SIZE,
                                   .messageType = NVTX_MESSAGE_TYPE_ASCII,
                                   .message.ascii = "from plugin"};
    return nvtxDomainRangePushEx(nvtxDomainCreateA("io"), &event);
}
