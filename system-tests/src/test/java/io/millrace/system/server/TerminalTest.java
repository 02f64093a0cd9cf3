package io.millrace.system.server;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The interactive shell, as a person sees it in tmux. */
@Tag("slow")
class TerminalTest {
    @TempDir
    Path home;

    @Test
    void editsCompletesWatchesAndSurvivesCtrlC() throws IOException {
        Api api = Node.shared().api();
        api.ksql("""
                CREATE STREAM tty_sales (shop STRING KEY, amount INT)
                  WITH (kafka_topic='tty_sales', partitions=1, value_format='JSON');
                CREATE TABLE tty_totals AS SELECT shop, SUM(amount) AS total FROM tty_sales GROUP BY shop;
                INSERT INTO tty_sales VALUES ('日本', 5);""");
        tmux(
                "-f",
                "/dev/null",
                "new-session",
                "-d",
                "-x",
                "80",
                "-y",
                "24",
                "env",
                "-u",
                "NO_COLOR",
                "HOME=" + home,
                "LC_ALL=C.UTF-8",
                "MILLRACE_JAVA_OPTS=-XX:TieredStopAtLevel=1",
                Node.CHECKOUT.resolve("bin/millrace").toString(),
                "shell",
                api.url());
        try {
            see("millrace>");
            press("sel", "Tab", "* from tty_t", "Tab");
            see("millrace> select * from tty_totals");
            assertThat(tmux("capture-pane", "-p", "-e")).containsPattern("\\e\\[[\\d;]*34mselect");
            press("Enter", "where tot", "Tab", " > 0\\;", "Enter");
            see("       -> where total > 0;", " 日本 ", "(1 row)\nmillrace>");

            press("select * from tty_sales emit changes\\;", "Enter");
            see("started at the latest offset");
            press("C-c");
            see("Stopped.\nmillrace>");

            press("C-l", "watch tty_totals", "Enter");
            see(" 日本 |     5\n");
            api.ksql("INSERT INTO tty_sales VALUES ('日本', 2); INSERT INTO tty_sales VALUES ('a', 1);");
            see("watch tty_totals\n SHOP | TOTAL\n------+-------\n a    |     1\n 日本 |     7\n(2 rows");
            press("C-c");
            see("Stopped.\nmillrace>");

            press("C-l", "\\x", "Enter");
            see("The expanded view is on.\nmillrace>");
            press("C-r", "total > 0", "Enter");
            see("-[ ROW 2 ]", "TOTAL | 7", "(2 rows)\nmillrace>");
            press("select totl from tty_totals\\;", "Enter");
            see("  select totl from tty_totals;\n         ^^^^\nHint: Did you mean TOTAL?");
            Files.writeString(home.resolve("a.sql"), "SELECT total * 6 AS answer FROM tty_totals;");
            press("\\i ~/a.sql", "Enter");
            see("ANSWER | 42");
            assertThat(home.resolve(".millrace_history")).content().contains("watch tty_totals");
        } finally {
            tmux("kill-server");
            api.ksql("DROP TABLE tty_totals DELETE TOPIC; DROP STREAM tty_sales DELETE TOPIC;");
        }
    }

    @Test
    void asksForAPasswordUnseenWhileTheOutputGoesToAFile() {
        tmux(
                "-f",
                "/dev/null",
                "new-session",
                "-d",
                "-c",
                home.toString(),
                "bash",
                "-c",
                "\"$0\" user add ann > out; echo ended $?; cat",
                Node.CHECKOUT.resolve("bin/millrace").toString());
        try {
            see("Password for ann:");
            press("sesame", "Enter");
            see("Again:");
            press("sesame", "Enter");
            see("ended 0");
            press("echoed again", "Enter");
            see("Password for ann:\nAgain:\nended 0\nechoed again\nechoed again");
            assertThat(home.resolve("out")).hasContent("Saved ann with the role read in users.properties.");
        } finally {
            tmux("kill-server");
        }
    }

    private void see(String... texts) {
        Eventually.holds(() -> assertThat(tmux("capture-pane", "-p")).contains(texts));
    }

    private void press(String... keys) {
        List<String> command = new ArrayList<>(List.of("send-keys"));
        command.addAll(List.of(keys));
        tmux(command.toArray(String[]::new));
    }

    private String tmux(String... arguments) {
        List<String> command =
                new ArrayList<>(List.of("-u", "-S", home.resolve("tmux").toString()));
        command.addAll(List.of(arguments));
        return Tool.run("tmux", command.toArray(String[]::new)).succeeded();
    }
}
