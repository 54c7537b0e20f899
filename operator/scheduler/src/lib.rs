//! The hub pipeline: match, place, write Works, gather status.
