package dev.berth.cluster;

/** Something that was accepted but deserves a look. {@code code} is stable; {@code message} names the place. */
public record Warning(String code, String message) {}
