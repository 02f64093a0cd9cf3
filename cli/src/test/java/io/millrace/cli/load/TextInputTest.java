package io.millrace.cli.load;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.SequenceInputStream;
import java.io.StringWriter;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;

class TextInputTest {
    @Test
    void readsEveryGzipFileThatAPipeBringsAlthoughItPausesBetweenThem() throws IOException {
        StringWriter all = new StringWriter();
        InputStream pipe = new SequenceInputStream(zipped("first\n"), zipped("second\n"));
        try (TextInput text = new TextInput(pipe, null, () -> {}, remark -> {})) {
            text.transferTo(all);
        }
        assertThat(all).hasToString("first\nsecond\n");
    }

    private static InputStream zipped(String text) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (OutputStream out = new GZIPOutputStream(bytes)) {
            out.write(text.getBytes(UTF_8));
        }
        return new ByteArrayInputStream(bytes.toByteArray());
    }
}
