/* ANSI sequences and termios. Signals come through a descriptor, so no handler draws. */
#include "lib/cli/top/terminal.h"

#include "cct/clock.h"

#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/signalfd.h>
#include <unistd.h>

/* The alternate screen, with no cursor and no wrapping; and back. */
#define ENTER_SCREEN "\033[?1049h\033[?25l\033[?7l"
#define LEAVE_SCREEN "\033[?7h\033[?25h\033[?1049l"

enum {
    ESCAPE = 27,
    SEQUENCE_WAIT_MS = 50,
};

bool terminal_is_usable(void)
{
    const char *name = getenv("TERM");
    return isatty(STDIN_FILENO) && isatty(STDOUT_FILENO) && !(name && strcmp(name, "dumb") == 0);
}

static void enter(const struct terminal *terminal)
{
    struct termios keys = terminal->settings;
    keys.c_lflag &= ~(tcflag_t)(ICANON | ECHO);
    keys.c_cc[VMIN] = 1;
    keys.c_cc[VTIME] = 0;
    tcsetattr(STDIN_FILENO, TCSANOW, &keys);
    fputs(ENTER_SCREEN, stdout);
}

static void leave(const struct terminal *terminal)
{
    fputs(LEAVE_SCREEN, stdout);
    fflush(stdout);
    tcsetattr(STDIN_FILENO, TCSANOW, &terminal->settings);
}

bool terminal_open(struct terminal *terminal)
{
    static const int caught[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGTSTP, SIGCONT, SIGWINCH};
    static char frame[1 << 16];
    sigset_t signals;
    sigemptyset(&signals);
    for (size_t i = 0; i < sizeof caught / sizeof *caught; i++)
        sigaddset(&signals, caught[i]);
    *terminal = (struct terminal){0};
    /* A background job stops here, and so does not take the shell's own settings for the user's. */
    tcdrain(STDIN_FILENO);
    if (tcgetattr(STDIN_FILENO, &terminal->settings) != 0)
        return false;
    terminal->signals = signalfd(-1, &signals, SFD_CLOEXEC);
    if (terminal->signals < 0)
        return false;
    sigprocmask(SIG_BLOCK, &signals, &terminal->mask);
    /* A whole screen in one write does not flicker. */
    setvbuf(stdout, frame, _IOFBF, sizeof frame);
    enter(terminal);
    return true;
}

/* Lets a signal do what it would have done without us. */
static void deliver(const struct terminal *terminal, int number)
{
    sigset_t blocked;
    sigprocmask(SIG_SETMASK, &terminal->mask, &blocked);
    raise(number);
    /* If it was continued in the background, it stops again here, and can still be killed. */
    tcdrain(STDIN_FILENO);
    sigprocmask(SIG_SETMASK, &blocked, NULL);
}

void terminal_close(struct terminal *terminal)
{
    leave(terminal);
    close(terminal->signals);
    sigprocmask(SIG_SETMASK, &terminal->mask, NULL);
    if (terminal->fatal_signal)
        raise(terminal->fatal_signal);
}

static int take_signal(struct terminal *terminal)
{
    struct signalfd_siginfo signal;
    if (read(terminal->signals, &signal, sizeof signal) != sizeof signal)
        return KEY_HANG_UP;
    int number = (int)signal.ssi_signo;
    if (number == SIGTSTP) {
        leave(terminal);
        deliver(terminal, number);
    }
    if (number == SIGTSTP || number == SIGCONT)
        enter(terminal);
    else if (number != SIGWINCH)
        terminal->fatal_signal = number;
    return terminal->fatal_signal ? KEY_HANG_UP : KEY_REDRAW;
}

/* 0 if none comes soon. */
static int next_byte(void)
{
    unsigned char byte;
    bool is_ready = poll(&(struct pollfd){STDIN_FILENO, POLLIN, 0}, 1, SEQUENCE_WAIT_MS) > 0;
    return is_ready && read(STDIN_FILENO, &byte, 1) == 1 ? byte : 0;
}

/* After an escape. The letter at the end tells the key, or for a tilde the number before it. */
static int read_sequence(void)
{
    static const char codes[] = "ABCDHF5614";
    static const int keys[] = {KEY_UP,  KEY_DOWN,    KEY_RIGHT,     KEY_LEFT, KEY_HOME,
                               KEY_END, KEY_PAGE_UP, KEY_PAGE_DOWN, KEY_HOME, KEY_END};
    int byte = next_byte();
    if (byte != '[' && byte != 'O')
        return byte;
    int first = next_byte();
    int length = 1;
    for (byte = first; byte && byte < '@'; length++)
        byte = next_byte();
    int code = byte == '~' && length == 2 ? first : byte;
    const char *found = code ? strchr(codes, code) : NULL;
    return found ? keys[found - codes] : KEY_REDRAW;
}

int terminal_next_key(struct terminal *terminal, uint64_t deadline_ns)
{
    struct pollfd sources[] = {{terminal->signals, POLLIN, 0}, {STDIN_FILENO, POLLIN, 0}};
    uint64_t now = cct_now_ns();
    int wait_ms = now < deadline_ns ? (int)((deadline_ns - now) / CCT_NS_PER_MS) + 1 : 0;
    if (poll(sources, 2, wait_ms) <= 0)
        return KEY_TIMEOUT;
    if (sources[0].revents)
        return take_signal(terminal);
    unsigned char byte;
    if (read(STDIN_FILENO, &byte, 1) != 1)
        return KEY_HANG_UP;
    return byte == ESCAPE ? read_sequence() : byte;
}

void terminal_begin_row(unsigned row)
{
    printf("\033[%u;1H\033[K", row);
}
