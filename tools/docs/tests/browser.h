/**
 * @file
 * Drives headless Chromium, through its DevTools protocol on a pair of pipes. Whatever goes wrong
 * fails the running test, and so does a console message or a request to a network.
 */
#pragma once
#include <stdbool.h>

/** Starts Chromium with one tab. `CHROMIUM` in the environment can name the program. */
void open_browser(void);

/** Ends it, and removes its profile. */
void close_browser(void);

/** Sends the tab a command, whose parameters are the inside of a JSON object. Returns the reply. */
const char *command(const char *method, const char *parameters);

/** Gives the tab a size, as a phone's if it is narrow. */
void resize(int width, int height);

/** Loads a file, by its absolute path. */
void visit(const char *path);

/**
 * The value of a JavaScript expression, as a string. Only single quotes may be in it. It can call
 * one(selector) and all(selector).
 */
const char *evaluate(const char *expression);

/** Fails the test, but lets it go on, unless the expression is true or soon becomes so. */
void expect_true(const char *expression);

/** Moves the mouse to the first element that a selector matches, and clicks if asked. */
void point_at(const char *selector, bool click);

/** Waits for the page that a click or a key has asked for. */
void await_page(void);
