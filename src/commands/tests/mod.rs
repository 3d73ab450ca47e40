mod checks;
mod keys;
mod memory;
