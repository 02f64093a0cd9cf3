package io.millrace.runtime.extension;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.tree.AnnotationNode;

/** An annotation as a class file holds it. Reflection would hide one whose own class is not in the jar. */
record Marks(AnnotationNode node) {
    static Optional<Marks> find(@Nullable List<AnnotationNode> annotations, String simpleName) {
        return Stream.ofNullable(annotations)
                .flatMap(List::stream)
                .filter(annotation -> annotation.desc.endsWith("/" + simpleName + ";"))
                .findFirst()
                .map(Marks::new);
    }

    /** Empty if the element is not given. */
    String text(String element) {
        List<Object> pairs = node.values == null ? List.of() : node.values;
        for (int at = 0; at < pairs.size(); at += 2) {
            if (pairs.get(at).equals(element)) {
                return String.valueOf(pairs.get(at + 1));
            }
        }
        return "";
    }
}
