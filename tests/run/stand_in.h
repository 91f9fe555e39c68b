/**
 * @file
 * The programs that test the stand-ins pass on a card too (`make test-stand-ins-gpu`), but for the
 * checks that are under `if (ON_STAND_IN)`. Those are of what NVIDIA's libraries leave undefined or
 * crash on, or of what differs from one card or driver to the next.
 */
#pragma once

#ifndef ON_STAND_IN
#define ON_STAND_IN true
#endif
