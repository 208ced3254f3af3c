/* Gives gpucct's variables back to the drivers, and to children that are started without exec. */
#ifndef RUNTIME_INHERIT_SPAWNING_H
#define RUNTIME_INHERIT_SPAWNING_H

/* For the constructor. */
void spawning_redirect(void);

#endif
