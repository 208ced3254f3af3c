/* What the rest of the client API needs of the program's own metrics. */
#ifndef API_OWN_METRICS_H
#define API_OWN_METRICS_H

/* Gives a forked child's file those that were defined before the fork. */
void own_metrics_declare(void);

#endif
