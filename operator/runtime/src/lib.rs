//! What every Pennant process needs around its own logic.
