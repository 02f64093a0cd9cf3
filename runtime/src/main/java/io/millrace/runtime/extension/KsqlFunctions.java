package io.millrace.runtime.extension;

import io.millrace.planner.function.Declaration;
import io.millrace.planner.function.FunctionDescription;
import io.millrace.planner.function.JavaTypes;
import io.millrace.planner.function.Overload;
import io.millrace.planner.function.TypePattern;
import io.millrace.planner.typing.TypeResolver;
import io.millrace.sql.SqlParser;
import io.millrace.sql.error.ErrorCode;
import io.millrace.sql.error.SqlException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Parameter;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.kafka.common.Configurable;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.MethodNode;

/** Reads a class that was written for ksqlDB. Its scalar functions work as they are. */
final class KsqlFunctions {
    private static final String SCALAR = "UdfDescription";
    private static final Map<String, String> OTHER_KINDS =
            Map.of("UdafDescription", "aggregate", "UdtfDescription", "table");
    private static final String PORTING = "docs/extending.md shows how to port it";

    private final ClassNode node;
    private final String className;
    private final String path;
    private final Map<String, String> settings;
    private final Findings findings;

    KsqlFunctions(ClassNode node, String path, Map<String, String> settings, Findings findings) {
        this.node = node;
        this.className = node.name.replace('/', '.');
        this.path = path;
        this.settings = settings;
        this.findings = findings;
    }

    static boolean mayBeIn(String classFile) {
        return classFile.contains(SCALAR) || OTHER_KINDS.keySet().stream().anyMatch(classFile::contains);
    }

    void addFrom(ClassLoader classes) {
        // A jar that bundles ksqlDB brings ksqlDB's own functions along, which are built in here.
        if (className.startsWith("io.confluent.ksql.function.")) {
            return;
        }
        String place = Findings.place(className, path);
        OTHER_KINDS.forEach((mark, kind) -> Marks.find(node.visibleAnnotations, mark)
                .ifPresent(found -> findings.refuse(
                        found.text("name"), place, "it is a ksqlDB " + kind + " function; " + PORTING)));
        Marks.find(node.visibleAnnotations, SCALAR).ifPresent(description -> {
            try {
                addScalars(Class.forName(className, false, classes), description);
            } catch (ClassNotFoundException | LinkageError | RuntimeException broken) {
                findings.refuse(description.text("name"), place, Findings.unloadable(broken));
            }
        });
    }

    private void addScalars(Class<?> type, Marks description) {
        String name = description.text("name");
        FunctionDescription.Provenance provenance =
                new FunctionDescription.Provenance(path, description.text("author"), description.text("version"));
        for (Method method : type.getDeclaredMethods()) {
            String descriptor = org.objectweb.asm.Type.getMethodDescriptor(method);
            MethodNode marked = node.methods.stream()
                    .filter(each -> each.name.equals(method.getName()) && each.desc.equals(descriptor))
                    .findFirst()
                    .orElseThrow();
            Optional<Marks> udf = Marks.find(marked.visibleAnnotations, "Udf");
            if (udf.isEmpty() || method.isSynthetic()) {
                continue;
            }
            Supplier<Object> receivers = Modifier.isStatic(method.getModifiers()) ? null : () -> instance(type, name);
            String doc = (description.text("description") + " " + udf.get().text("description")).strip();
            try {
                findings.overloads.add(overload(
                        method,
                        marked,
                        udf.get(),
                        Declaration.scalar(name, doc, new Declaration.Extension(provenance, receivers))));
            } catch (IllegalArgumentException | SqlException unfit) {
                findings.refuse(name, Findings.place(className + "." + method.getName(), path), Overload.reason(unfit));
            }
        }
    }

    private static Overload overload(Method method, MethodNode marked, Marks udf, Declaration declared) {
        if (!udf.text("schemaProvider").isEmpty()) {
            throw new IllegalArgumentException("its schemaProvider needs ksqlDB's classes; " + PORTING);
        }
        List<Overload.Slot> slots = new ArrayList<>();
        for (Parameter parameter : method.getParameters()) {
            Optional<Marks> mark = marked.visibleParameterAnnotations == null
                    ? Optional.empty()
                    : Marks.find(marked.visibleParameterAnnotations[slots.size()], "UdfParameter");
            Type type = Overload.Slot.typeOf(parameter);
            slots.add(new Overload.Slot(
                    mark.map(found -> found.text("value"))
                            .filter(name -> !name.isEmpty())
                            .orElse(parameter.getName()),
                    type,
                    pattern(type, mark.map(found -> found.text("schema")).orElse("")),
                    !(type instanceof Class<?> plain && plain.isPrimitive()),
                    false));
        }
        return new Overload(
                method,
                declared,
                List.copyOf(slots),
                pattern(method.getGenericReturnType(), udf.text("schema")),
                null,
                null);
    }

    private static TypePattern pattern(Type type, String schema) {
        return schema.isEmpty()
                ? JavaTypes.pattern(type)
                : new TypePattern.Exact(new TypeResolver(Map.of()).resolve(SqlParser.parseType(schema)));
    }

    private Object instance(Class<?> type, String name) {
        try {
            Object instance = type.getConstructor().newInstance();
            if (instance instanceof Configurable configurable) {
                String own = "ksql.functions." + name.toLowerCase(Locale.ROOT) + ".";
                Map<String, String> visible = new HashMap<>(settings);
                visible.keySet().removeIf(key -> !key.startsWith(own) && !key.startsWith("ksql.functions._global_."));
                configurable.configure(visible);
            }
            return instance;
        } catch (ReflectiveOperationException | RuntimeException | LinkageError failure) {
            throw SqlException.of(ErrorCode.FUNCTION_NOT_FOUND)
                    .because(
                            "function %s could not be started: %s",
                            name.toUpperCase(Locale.ROOT), Findings.unloadable(failure));
        }
    }
}
