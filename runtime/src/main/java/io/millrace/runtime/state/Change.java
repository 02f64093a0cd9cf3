package io.millrace.runtime.state;

import org.jspecify.annotations.Nullable;

/** A key's new value, or its deletion. */
public record Change(byte[] key, byte @Nullable [] value) {}
