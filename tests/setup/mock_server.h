/**
 * @file
 * A web server on the loopback address, which stands in for an index, a mirror or a proxy.
 */
#pragma once

/**
 * Serves the current folder until the test ends, at the host and port that it puts in $SERVER.
 *
 * As a proxy it answers for every host from the same folder. It adds each request to the file
 * `requests`. While a file `stall` exists it stops half-way through a wheel, and creates `stalled`.
 */
void mock_server_start(void);
