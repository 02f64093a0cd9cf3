package io.millrace.cli;

import io.millrace.client.Client;
import java.util.Locale;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Makes a malformed URL wrong usage. */
final class ServerUrl implements ITypeConverter<String> {
    static final String DEFAULT = "${env:MILLRACE_URL:-" + Client.DEFAULT_URL + "}";
    static final String HELP = "The server. By default MILLRACE_URL, or else " + Client.DEFAULT_URL + ".";

    @Override
    public String convert(String url) {
        if (url.toLowerCase(Locale.ROOT).endsWith(".sql") && !url.contains("://")) {
            throw new TypeConversionException(
                    "'" + url + "' is not a server URL. To run a file: millrace shell -f FILE");
        }
        try {
            return Client.normalize(url);
        } catch (IllegalArgumentException e) {
            throw new TypeConversionException(e.getMessage());
        }
    }
}
