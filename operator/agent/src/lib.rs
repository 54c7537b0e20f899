//! Everything that touches a member.
