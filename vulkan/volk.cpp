// volk is shipped as source, and is compiled here.
#define VOLK_IMPLEMENTATION
#include <volk.h>
