//! Matching, placement, division and overrides. Pure: no client and no clock.
