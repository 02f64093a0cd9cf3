package io.millrace.sql;

import io.millrace.sql.grammar.MillraceParser;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.antlr.v4.runtime.Token;
import org.antlr.v4.runtime.atn.ATN;
import org.antlr.v4.runtime.atn.ATNState;
import org.antlr.v4.runtime.atn.RuleStopState;
import org.antlr.v4.runtime.atn.RuleTransition;
import org.antlr.v4.runtime.atn.Transition;
import org.antlr.v4.runtime.misc.IntervalSet;
import org.jspecify.annotations.Nullable;

/**
 * Every token that may come next after some tokens. Immutable.
 *
 * <p>When ANTLR fails, it knows only the tokens of the decision it was in, and has forgotten the optional clauses it
 * skipped. This walks the grammar's automaton along all paths at once instead, so it is exact.
 */
final class Continuations {
    private static final ATN GRAMMAR = MillraceParser._ATN;

    private final int position;
    private final List<Path> paths = new ArrayList<>();

    /** A place in the grammar, and the calls that led there. */
    private record Path(ATNState state, @Nullable Call call) {}

    /** A rule in progress. Compared by identity, since a stack may be thousands of calls deep. */
    private static final class Call {
        final RuleTransition site;
        final int position;
        final @Nullable Call caller;

        Call(RuleTransition site, int position, @Nullable Call caller) {
            this.site = site;
            this.position = position;
            this.caller = caller;
        }
    }

    /**
     * Tokens that may come next.
     *
     * @param begins the rules that these would be the first token of, outermost first
     */
    record Option(IntervalSet tokens, List<Integer> begins) {}

    static Continuations atStartOf(int rule) {
        return new Continuations(0, new ArrayDeque<>(List.of(new Path(GRAMMAR.ruleToStartState[rule], null))));
    }

    /** Follows the pending paths until each needs a token. */
    private Continuations(int position, Deque<Path> pending) {
        this.position = position;
        Set<Path> seen = new HashSet<>();
        while (!pending.isEmpty()) {
            Path path = pending.pop();
            Call call = path.call();
            if (!seen.add(path)) {
                continue;
            }
            if (path.state() instanceof RuleStopState) {
                if (call != null) {
                    pending.push(new Path(call.site.followState, call.caller));
                }
            } else if (path.state().onlyHasEpsilonTransitions()) {
                // In reverse, so that options come out in the grammar's order.
                for (int i = path.state().getNumberOfTransitions() - 1; i >= 0; i--) {
                    Transition step = path.state().transition(i);
                    pending.push(new Path(
                            step.target, step instanceof RuleTransition site ? new Call(site, position, call) : call));
                }
            } else {
                paths.add(path);
            }
        }
    }

    boolean allows(int tokenType) {
        return paths.stream().anyMatch(path -> takes(path, tokenType));
    }

    Continuations after(int tokenType) {
        Deque<Path> moved = new ArrayDeque<>();
        for (Path path : paths) {
            if (takes(path, tokenType)) {
                moved.add(new Path(path.state().transition(0).target, path.call()));
            }
        }
        return new Continuations(position + 1, moved);
    }

    List<Option> options() {
        List<Option> options = new ArrayList<>();
        for (Path path : paths) {
            List<Integer> begins = new ArrayList<>();
            for (Call call = path.call(); call != null && call.position == position; call = call.caller) {
                begins.add(0, call.site.target.ruleIndex);
            }
            options.add(new Option(path.state().transition(0).label(), begins));
        }
        return options;
    }

    /** A state that needs a token has exactly one transition. */
    private static boolean takes(Path path, int tokenType) {
        return path.state().transition(0).matches(tokenType, Token.MIN_USER_TOKEN_TYPE, GRAMMAR.maxTokenType);
    }
}
