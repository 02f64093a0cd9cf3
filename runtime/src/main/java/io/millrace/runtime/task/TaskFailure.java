package io.millrace.runtime.task;

/** Stops a task for a reason that its user can act on. The message says what happened and what to do. */
public final class TaskFailure extends RuntimeException {
    public TaskFailure(String message) {
        super(message, null, false, false);
    }

    /** What to tell the user about anything that a task throws. */
    public static String describe(Throwable failure) {
        boolean ours =
                failure.getClass().getName().startsWith("io.millrace.") || failure instanceof ArithmeticException;
        return ours ? String.valueOf(failure.getMessage()) : failure.toString();
    }
}
