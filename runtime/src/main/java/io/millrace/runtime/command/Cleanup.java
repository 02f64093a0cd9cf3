package io.millrace.runtime.command;

import java.util.List;
import java.util.Map;

/**
 * Work that a command left behind: once the queries have stopped, the topics are to be deleted. It stays in the
 * cluster's state until a later command finishes it, so any node can take it up after a crash.
 *
 * @param id the offset of that command
 * @param deployments the numbers of the queries that it stopped
 * @param topicIds by name
 */
public record Cleanup(long id, List<Integer> deployments, Map<String, String> topicIds) {}
