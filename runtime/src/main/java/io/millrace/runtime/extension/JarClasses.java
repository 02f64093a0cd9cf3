package io.millrace.runtime.extension;

import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.List;

/**
 * The classes of one jar. They see the JDK and the few types that cross to the server, so a jar may bundle any version
 * of any library.
 */
final class JarClasses extends URLClassLoader {
    private static final List<String> SHARED = List.of(
            "io.millrace.extension.",
            "org.slf4j.",
            "org.apache.kafka.common.Configurable",
            "org.apache.kafka.connect.data.",
            "org.apache.kafka.connect.errors.");

    static {
        registerAsParallelCapable();
    }

    JarClasses(Path jar) throws IOException {
        super(jar.getFileName().toString(), new URL[] {jar.toUri().toURL()}, getPlatformClassLoader());
    }

    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        if (SHARED.stream().anyMatch(name::startsWith)) {
            try {
                return JarClasses.class.getClassLoader().loadClass(name);
            } catch (ClassNotFoundException notOurs) {
                return super.loadClass(name, resolve);
            }
        }
        return super.loadClass(name, resolve);
    }
}
