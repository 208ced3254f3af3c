/* ANSI sequences and termios. Signals that ask for a redraw come through a descriptor. */
#include "lib/cli/top/terminal.h"

#include "cct/base/clock.h"
#include "lib/cli/common/lost_file.h"

#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/signalfd.h>
#include <termios.h>
#include <unistd.h>

/* The alternate screen, with no cursor and no wrapping; and back, in no colour. */
#define ENTER_SCREEN "\033[?1049h\033[?25l\033[?7l"
#define LEAVE_SCREEN "\033[m\033[?7h\033[?25h\033[?1049l"

enum {
    ESCAPE = 27,
    SEQUENCE_WAIT_MS = 50,
};

/* Here, so that a signal handler can put the terminal back. */
static struct termios settings;
static volatile sig_atomic_t is_entered;

bool terminal_is_usable(void)
{
    const char *name = getenv("TERM");
    return isatty(STDIN_FILENO) && isatty(STDOUT_FILENO) && !(name && strcmp(name, "dumb") == 0);
}

static void enter(void)
{
    struct termios keys = settings;
    keys.c_lflag &= ~(tcflag_t)(ICANON | ECHO);
    keys.c_cc[VMIN] = 1;
    keys.c_cc[VTIME] = 0;
    is_entered = true;
    tcsetattr(STDIN_FILENO, TCSANOW, &keys);
    fputs(ENTER_SCREEN, stdout);
}

/* Safe in a signal handler. Between frames nothing is left in the buffer. */
static void leave(void)
{
    if (!is_entered)
        return;
    tcsetattr(STDIN_FILENO, TCSANOW, &settings);
    /* A terminal that has gone needs no second try. */
    (void)!write(STDOUT_FILENO, LEAVE_SCREEN, sizeof LEAVE_SCREEN - 1);
    is_entered = false;
}

/* The default action is back by now, and follows once this returns. */
static void leave_and_die(int number)
{
    int saved_errno = errno;
    leave();
    raise(number);
    errno = saved_errno;
}

static void catch_fatal_signals(void)
{
    static const int fatal[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGILL,  SIGABRT, SIGBUS,  SIGFPE,
                                SIGUSR1, SIGSEGV, SIGUSR2, SIGPIPE, SIGALRM, SIGTERM, SIGXCPU};
    struct sigaction action = {.sa_handler = leave_and_die, .sa_flags = (int)SA_RESETHAND};
    sigfillset(&action.sa_mask);
    for (size_t i = 0; i < sizeof fatal / sizeof *fatal; i++) {
        struct sigaction found;
        if (sigaction(fatal[i], NULL, &found) == 0 && found.sa_handler == SIG_DFL)
            sigaction(fatal[i], &action, NULL);
    }
}

bool terminal_open(struct terminal *terminal)
{
    static char frame[1 << 16];
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGTSTP);
    sigaddset(&signals, SIGCONT);
    sigaddset(&signals, SIGWINCH);
    /* A background job stops here, and so does not take the shell's own settings for the user's. */
    tcdrain(STDIN_FILENO);
    if (tcgetattr(STDIN_FILENO, &settings) != 0)
        return false;
    terminal->signals = signalfd(-1, &signals, SFD_CLOEXEC);
    if (terminal->signals < 0)
        return false;
    sigprocmask(SIG_BLOCK, &signals, &terminal->mask);
    catch_fatal_signals();
    on_lost_file(leave);
    /* A whole screen in one write does not flicker. */
    setvbuf(stdout, frame, _IOFBF, sizeof frame);
    enter();
    return true;
}

static void suspend(const struct terminal *terminal)
{
    sigset_t blocked;
    leave();
    sigprocmask(SIG_SETMASK, &terminal->mask, &blocked);
    raise(SIGTSTP);
    /* If it was continued in the background, it stops again here. */
    tcdrain(STDIN_FILENO);
    sigprocmask(SIG_SETMASK, &blocked, NULL);
}

void terminal_close(const struct terminal *terminal)
{
    fflush(stdout);
    leave();
    close(terminal->signals);
    sigprocmask(SIG_SETMASK, &terminal->mask, NULL);
}

static int take_signal(const struct terminal *terminal)
{
    struct signalfd_siginfo signal;
    if (read(terminal->signals, &signal, sizeof signal) != sizeof signal)
        return KEY_HANG_UP;
    if (signal.ssi_signo == SIGTSTP)
        suspend(terminal);
    if (signal.ssi_signo != SIGWINCH)
        enter();
    return KEY_REDRAW;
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

int terminal_next_key(const struct terminal *terminal, uint64_t deadline_ns)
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

void terminal_end_row(unsigned columns)
{
    printf("\033[%uG\033[K", columns);
}
