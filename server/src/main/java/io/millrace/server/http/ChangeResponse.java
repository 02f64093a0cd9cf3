package io.millrace.server.http;

import io.millrace.planner.json.PlanJson;
import io.millrace.runtime.cluster.ChangeSink;
import java.util.List;
import java.util.UUID;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Carries a snapshot and its changes, and turns bookmarks into tokens and back. A token is only honoured for the same
 * plan, which holds the values of parameters and the definitions of views and sources. Any node can do that.
 *
 * <pre>version . hash of the plan . topic id . wall time . offset of each partition, with dots between</pre>
 */
final class ChangeResponse extends QueryResponse implements ChangeSink {
    private static final Pattern TOKEN = Pattern.compile("1\\.\\w+\\.[\\w-]+\\.[\\d.]+");

    private final ChangeWriter writer;
    private final String prefix;
    private final @Nullable Bookmark from;

    ChangeResponse(Call call, ChangeWriter writer, @Nullable String token) {
        super(call, writer);
        this.writer = writer;
        prefix = "1."
                + UUID.nameUUIDFromBytes(PlanJson.write(call.query().action().plan()))
                        .toString()
                        .replace("-", "")
                        .substring(16)
                + ".";
        from = token == null ? null : parse(token);
    }

    private @Nullable Bookmark parse(String token) {
        try {
            if (TOKEN.matcher(token).matches()) {
                List<String> parts = List.of(token.split("\\.", -1));
                List<Long> numbers = parts.stream().skip(3).map(Long::valueOf).toList();
                return token.startsWith(prefix)
                        ? new Bookmark(parts.get(2), numbers.subList(1, numbers.size()), numbers.get(0))
                        : null;
            }
        } catch (NumberFormatException e) {
            // Refused below.
        }
        throw new ApiException(ApiException.BAD_REQUEST, "The token is not one that /changes has given out.");
    }

    private String token(Bookmark bookmark) {
        StringBuilder token = new StringBuilder(prefix + bookmark.topicId() + "." + bookmark.wallMillis());
        bookmark.offsets().forEach(offset -> token.append('.').append(offset));
        return token.toString();
    }

    @Override
    public @Nullable Bookmark resumeFrom() {
        return from;
    }

    @Override
    public synchronized void resumed() {
        writer.markResumed();
    }

    @Override
    public synchronized void snapshotEnded(@Nullable Bookmark bookmark) {
        if (!isFinished()) {
            writer.mark(true, bookmark == null ? null : token(bookmark));
        }
    }

    @Override
    public synchronized void reached(Bookmark bookmark) {
        if (!isFinished()) {
            writer.mark(false, token(bookmark));
        }
    }
}
