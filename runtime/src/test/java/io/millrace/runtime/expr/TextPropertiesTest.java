package io.millrace.runtime.expr;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.planner.function.builtin.Regex;
import io.millrace.planner.function.builtin.RegexFunctions;
import io.millrace.runtime.row.Text;
import java.util.regex.Pattern;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

/** Checks what works on undecoded or metered text against the JDK. */
class TextPropertiesTest {
    private static Arbitrary<String> joined(int most, String... pieces) {
        return Arbitraries.of(pieces).list().ofMaxSize(most).map(list -> String.join("", list));
    }

    @Provide
    Arbitrary<String> texts() {
        return joined(6, "a", "b", "é", "\n", "%", "\uE000", "😀");
    }

    @Provide
    Arbitrary<String> likePatterns() {
        return joined(5, "a", "b", "é", "😀", "%", "_", "!%");
    }

    @Provide
    Arbitrary<String> regexes() {
        return joined(
                4, "a", "b", "a*", "b+?", ".", "(a|ab)", "(b)?", "$", "^", "\\b", "\\s", "[^a]", "(?i)A", "(?=b)",
                "a{2}", "|");
    }

    @Provide
    Arbitrary<String> lines() {
        return joined(6, "a", "b", "a", "b", " ", "A", "\n", "é");
    }

    /** In the middle of an array, as in a record. */
    private static Text embedded(String text) {
        byte[] bytes = ("<" + text + ">").getBytes(UTF_8);
        return Text.of(bytes, 1, bytes.length - 2, false);
    }

    @Property(seed = "1")
    void textOrdersAsStringsDo(@ForAll("texts") String left, @ForAll("texts") String right) {
        assertThat(Integer.signum(Ordering.compare(embedded(left), Text.of(right))))
                .isEqualTo(Integer.signum(left.compareTo(right)));
    }

    @Property(seed = "2", tries = 5_000)
    void likeAgreesWithARegex(
            @ForAll("texts") String text, @ForAll("likePatterns") String pattern, @ForAll boolean longer) {
        // A prefix of 62 bytes makes the attempts cross from one word of state to the next.
        String prefix = longer ? "x".repeat(62) : "";
        String regex =
                pattern.replace("!%", "#").replace("%", ".*").replace("_", ".").replace("#", "%");
        assertThat(new LikePattern(prefix + pattern, '!').matches(embedded(prefix + text)))
                .isEqualTo(Pattern.compile(regex, Pattern.DOTALL).matcher(text).matches());
    }

    @Property(seed = "3", tries = 3_000)
    void regexFunctionsAgreeWithJava(@ForAll("lines") String text, @ForAll("regexes") String regex) {
        Pattern java = Pattern.compile(regex);
        String replacement = java.matcher("").groupCount() > 0 ? "<$1\\$>" : "<$0>";
        assertThat(RegexFunctions.replace(text, Regex.of(regex), replacement))
                .isEqualTo(java.matcher(text).replaceAll(replacement));
        assertThat(RegexFunctions.split(text, Regex.of(regex)))
                .containsExactly(java.split(text, java.matcher("").find() ? 0 : -1));
    }
}
