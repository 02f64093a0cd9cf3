package io.millrace.client;

import org.jspecify.annotations.Nullable;

/**
 * What became of a batch of inserted rows, by their index in it.
 *
 * @param written how many rows, from the first, the server confirmed
 * @param problem null if that is all of them
 * @param refusedRow the row that the problem is about, or -1. Only then is the fate of unconfirmed rows known
 */
public record Receipt(int written, @Nullable String problem, int refusedRow) {}
