/* The option --search-path of every command that reads. */
#ifndef CLI_READING_OPTIONS_H
#define CLI_READING_OPTIONS_H

#define SEARCH_PATH_HELP                                                                           \
    "      --search-path DIR\n"                                                                    \
    "                       look under DIR for binaries and debug files; repeatable\n"

/* It goes into the environment, where a PAPI tool finds it too. Exits if it is no directory. */
void add_to_search_path(const char *directory);

#endif
