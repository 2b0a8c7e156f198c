#ifndef SHADED
#define SHADED 0
#define FINE 0
#endif
