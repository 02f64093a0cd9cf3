package io.millrace.runtime.fetch;

import io.millrace.runtime.task.Input;
import io.millrace.runtime.task.TaskFailure;
import java.util.function.Consumer;

/** A task's input as the {@link Fetcher} knows it, with whom to tell if it cannot be served. */
record Cursor(Input input, Consumer<TaskFailure> onFailure) {}
