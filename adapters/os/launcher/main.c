#include "adapters/os/launcher/protocol.h"

int main(void)
{
    launcher_serve();
    return 0;
}
