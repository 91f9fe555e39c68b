/**
 * @file
 * Drives headless Chromium. It reads commands from descriptor 3 and writes to 4: JSON, with a zero
 * byte after each message.
 */
#include "browser.h"

#include "project.h"

#include <criterion/criterion.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static const char LAUNCH[] =
    "for name in \"$CHROMIUM\" chromium chromium-browser google-chrome; do\n"
    "    command -v \"$name\" && exec \"$name\" --headless --remote-debugging-pipe --no-sandbox "
    "\\\n"
    "        --disable-gpu --disable-dev-shm-usage --disable-background-networking --no-first-run "
    "\\\n"
    "        --no-proxy-server --host-resolver-rules='MAP * ~NOTFOUND' --user-data-dir=\"$0\"\n"
    "done >/dev/null 2>&1";

static char profile[] = "/tmp/tiletwin-browser-XXXXXX";
static pid_t browser;
static FILE *to_browser, *from_browser;
static const char *session, *page = "";
static int last_id, loads, loads_awaited;

/** The string that follows `"key":` in a message. */
static const char *string_in(const char *message, const char *key)
{
    const char *start = formatted("\"%s\":\"", key), *found = strstr(message, start);
    cr_assert(found, "%s: there is no %s in %.900s", page, key, message);
    const char *end = found += strlen(start);
    while (*end != '"')
        end += *end == '\\' ? 2 : 1;
    return between(found, end);
}

static const char *next_message(void)
{
    static char *message;
    static size_t capacity;
    cr_assert(getdelim(&message, &capacity, 0, from_browser) > 0,
              "Chromium did not answer: install it (apt-get install chromium), or set CHROMIUM");
    if (!starts_with(message, "{\"method\""))
        return message;
    const char *event = string_in(message, "method");
    loads += !strcmp(event, "Page.loadEventFired");
    cr_expect(!strstr("Runtime.exceptionThrown Runtime.consoleAPICalled Log.entryAdded", event),
              "%s: %.900s", page, message);
    if (!strcmp(event, "Network.requestWillBeSent"))
        cr_expect(!starts_with(string_in(message, "url"), "http"), "%s: %.900s", page, message);
    return message;
}

const char *command(const char *method, const char *parameters)
{
    fprintf(to_browser, "{\"id\":%d,%s\"method\":\"%s\",\"params\":{%s}}%c", ++last_id,
            session ? formatted("\"sessionId\":\"%s\",", session) : "", method, parameters, 0);
    fflush(to_browser);
    const char *reply, *start = formatted("{\"id\":%d,", last_id);
    while (!starts_with(reply = next_message(), start))
        continue;
    cr_assert(starts_with(reply + strlen(start), "\"result\""), "%s: %.900s", method, reply);
    return reply;
}

void open_browser(void)
{
    int in[2], out[2];
    cr_assert(mkdtemp(profile) && pipe2(in, O_CLOEXEC) == 0 && pipe2(out, O_CLOEXEC) == 0);
    signal(SIGPIPE, SIG_IGN);
    if ((browser = fork()) == 0) {
        int reading = fcntl(in[0], F_DUPFD, 10), writing = fcntl(out[1], F_DUPFD, 10);
        if (dup2(reading, 3) == 3 && dup2(writing, 4) == 4)
            execlp("sh", "sh", "-c", LAUNCH, profile, (char *)NULL);
        _exit(EXIT_FAILURE);
    }
    close(in[0]);
    close(out[1]);
    to_browser = fdopen(in[1], "w");
    from_browser = fdopen(out[0], "r");

    const char *tab =
        string_in(command("Target.createTarget", "\"url\":\"about:blank\""), "targetId");
    session = string_in(
        command("Target.attachToTarget", formatted("\"targetId\":\"%s\",\"flatten\":true", tab)),
        "sessionId");
    for (const char **domain = (const char *[]){"Page", "Runtime", "Log", "Network", NULL}; *domain;
         domain++)
        command(formatted("%s.enable", *domain), "");
    command("Emulation.setFocusEmulationEnabled", "\"enabled\":true");
}

void close_browser(void)
{
    if (!to_browser)
        return;
    fclose(to_browser); /* which asks it to end */
    waitpid(browser, NULL, 0);
    run(formatted("rm -rf %s", profile));
}

void resize(int width, int height)
{
    command("Emulation.setDeviceMetricsOverride",
            formatted("\"width\":%d,\"height\":%d,\"deviceScaleFactor\":1,\"mobile\":%s", width,
                      height, width < 500 ? "true" : "false"));
}

void await_page(void)
{
    while (loads == loads_awaited)
        next_message();
    loads_awaited = loads;
}

void visit(const char *path)
{
    page = path;
    loads_awaited = loads;
    const char *reply = command("Page.navigate", formatted("\"url\":\"file://%s\"", path));
    cr_assert(!strstr(reply, "errorText"), "%s: %s", path, reply);
    await_page();
}

const char *evaluate(const char *expression)
{
    const char *reply = command(
        "Runtime.evaluate",
        formatted("\"expression\":\"{ const all = (s) => [...document.querySelectorAll(s)], "
                  "one = (s) => all(s)[0]; String(%s) }\"",
                  expression));
    cr_assert(!strstr(reply, "exceptionDetails"), "%s: %s: %.700s", page, expression, reply);
    return string_in(reply, "value");
}

void expect_true(const char *expression)
{
    for (int tries = 0; tries < 100 && strcmp(evaluate(expression), "true") != 0; tries++)
        usleep(50000);
    cr_expect_str_eq(evaluate(expression), "true", "%s: %s", page, expression);
}

void point_at(const char *selector, bool click)
{
    evaluate(formatted("one('%s').scrollIntoView({block: 'center', inline: 'center'})", selector));
    const char *box = formatted("one('%s').getClientRects()[0]", selector);
    const char *place =
        formatted("\"x\":%s,\"y\":%s", evaluate(formatted("%1$s.x + %1$s.width / 2", box)),
                  evaluate(formatted("%1$s.y + %1$s.height / 2", box)));
    static const char *const events[] = {"mouseMoved", "mousePressed", "mouseReleased"};
    for (int i = 0; i < (click ? 3 : 1); i++)
        command("Input.dispatchMouseEvent",
                formatted("\"type\":\"%s\",%s%s", events[i], place,
                          i > 0 ? ",\"button\":\"left\",\"clickCount\":1" : ""));
}
