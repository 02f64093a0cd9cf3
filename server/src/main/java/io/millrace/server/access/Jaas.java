package io.millrace.server.access;

import io.millrace.server.boot.StartupException;
import java.nio.file.Path;
import java.security.NoSuchAlgorithmException;
import java.security.URIParameter;
import java.util.Map;
import javax.security.auth.login.AppConfigurationEntry;
import javax.security.auth.login.Configuration;

/** Finds the file of users that ksqlDB's settings lead to. No login module is loaded. */
public final class Jaas {
    public static final String CONFIG = "java.security.auth.login.config";
    public static final String REALM = "authentication.realm";

    private Jaas() {}

    static UsersFile users(Map<String, String> settings) {
        String config = settings.getOrDefault(CONFIG, System.getProperty(CONFIG, ""));
        String realm = settings.getOrDefault(REALM, "");
        if (config.isEmpty() || realm.isEmpty()) {
            throw new StartupException("The setting " + Access.METHOD + " is BASIC, which needs " + Access.USERS_FILE
                    + ", or else " + CONFIG + " and " + REALM + ".");
        }
        AppConfigurationEntry[] modules;
        try {
            modules = Configuration.getInstance(
                            "JavaLoginConfig", new URIParameter(Path.of(config).toUri()))
                    .getAppConfigurationEntry(realm);
        } catch (NoSuchAlgorithmException e) { // The parser quotes what it met, which may be a password.
            throw new StartupException("The JAAS file " + config + " is missing or malformed.");
        }
        if (modules == null
                || modules.length != 1
                || !modules[0].getLoginModuleName().endsWith(".PropertyFileLoginModule")
                || !(modules[0].getOptions().get("file") instanceof String file)) {
            throw new StartupException("In " + config + ", the section " + realm
                    + " must hold one PropertyFileLoginModule with a file. Millrace has no other login module.");
        }
        return new UsersFile(Path.of(file));
    }
}
