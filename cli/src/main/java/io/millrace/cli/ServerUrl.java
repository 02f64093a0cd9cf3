package io.millrace.cli;

import io.millrace.client.Client;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Makes a malformed URL wrong usage. */
final class ServerUrl implements ITypeConverter<Client> {
    static final String DEFAULT = "${env:MILLRACE_URL:-" + Client.DEFAULT_URL + "}";
    static final String HELP = "The server. By default MILLRACE_URL, or else " + Client.DEFAULT_URL + ".";

    @Override
    public Client convert(String url) {
        try {
            return new Client(url);
        } catch (IllegalArgumentException e) {
            throw new TypeConversionException(e.getMessage());
        }
    }
}
