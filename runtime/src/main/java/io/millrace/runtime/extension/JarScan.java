package io.millrace.runtime.extension;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.millrace.extension.SqlFunction;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.MethodNode;

/** Finds the functions in a jar. Only the classes that declare one are loaded. */
final class JarScan {
    private static final String OURS = org.objectweb.asm.Type.getDescriptor(SqlFunction.class);
    private static final int MAX_CLASS_BYTES = 16 << 20;
    /** A class file's major version is the Java release plus this. */
    private static final int VERSION_OF_JAVA_0 = 44;

    private final String path;
    private final ClassLoader classes;
    private final Map<String, String> settings;
    private final Findings findings;

    JarScan(Path jar, ClassLoader classes, Map<String, String> settings, Findings findings) {
        this.path = jar.toString();
        this.classes = classes;
        this.settings = settings;
        this.findings = findings;
    }

    void run() throws IOException {
        int before = findings.overloads.size() + findings.problems.size();
        try (ZipFile zip = new ZipFile(path)) {
            for (ZipEntry entry : Collections.list(zip.entries())) {
                if (entry.getName().endsWith(".class") && !entry.getName().startsWith("META-INF/")) {
                    try (InputStream in = zip.getInputStream(entry)) {
                        inspect(entry.getName(), in.readNBytes(MAX_CLASS_BYTES));
                    }
                }
            }
        }
        if (findings.overloads.size() + findings.problems.size() == before) {
            findings.problems.add(path
                    + " has no function. Each jar is loaded alone, so a library belongs inside the jar that needs it");
        }
    }

    private void inspect(String entry, byte[] bytes) {
        String text = new String(bytes, ISO_8859_1);
        if (!text.contains(OURS) && !KsqlFunctions.mayBeIn(text)) {
            return;
        }
        ClassNode node = new ClassNode();
        try {
            int release = ByteBuffer.wrap(bytes).getShort(6) - VERSION_OF_JAVA_0;
            if (release > Runtime.version().feature()) {
                findings.problems.add("%s is compiled for Java %d, but this is Java %d"
                        .formatted(
                                Findings.place(entry, path),
                                release,
                                Runtime.version().feature()));
                return;
            }
            new ClassReader(bytes).accept(node, ClassReader.SKIP_CODE);
        } catch (RuntimeException damaged) {
            findings.problems.add(Findings.place(entry, path) + " is not a class file that can be read");
            return;
        }
        String className = node.name.replace('/', '.');
        List<String> names = node.methods.stream()
                .flatMap((MethodNode method) -> Marks.find(method.visibleAnnotations, "SqlFunction").stream())
                .map(mark -> mark.text("name"))
                .distinct()
                .toList();
        try {
            if (!names.isEmpty()) {
                findings.addFrom(Class.forName(className, false, classes), path);
            }
        } catch (ClassNotFoundException | LinkageError | SecurityException broken) {
            names.forEach(name -> findings.refuse(name, Findings.place(className, path), Findings.unloadable(broken)));
        }
        new KsqlFunctions(node, path, settings, findings).addFrom(classes);
    }
}
