package io.millrace.runtime.simulation;

import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** Presents a fake as one of Kafka's wide interfaces. A call that the fake has no method for fails the test. */
final class Facade {
    private static final Map<Class<?>, Map<Method, Optional<Method>>> TARGETS = new ConcurrentHashMap<>();

    private Facade() {}

    static <T> T of(Class<T> type, Object fake, Incarnation owner) {
        Map<Method, Optional<Method>> targets =
                TARGETS.computeIfAbsent(fake.getClass(), unused -> new ConcurrentHashMap<>());
        InvocationHandler handler = (proxy, method, arguments) -> {
            owner.requireAlive();
            Optional<Method> target = targets.computeIfAbsent(method, unused -> find(fake.getClass(), method));
            if (target.isEmpty() && method.isDefault()) {
                return InvocationHandler.invokeDefault(proxy, method, arguments);
            }
            try {
                return target.orElseThrow(() -> new AssertionError("the fake Kafka lacks " + method))
                        .invoke(fake, arguments);
            } catch (InvocationTargetException e) {
                throw e.getCause();
            }
        };
        return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler));
    }

    private static Optional<Method> find(Class<?> fake, Method wanted) {
        Optional<Method> found = Arrays.stream(fake.getMethods())
                .filter(method -> method.getName().equals(wanted.getName())
                        && Arrays.equals(method.getParameterTypes(), wanted.getParameterTypes()))
                .findAny();
        found.ifPresent(method -> method.setAccessible(true));
        return found;
    }

    /** For the admin client's results, whose constructors are hidden. */
    static <T> T construct(Class<T> type, Object... arguments) {
        try {
            Constructor<?> constructor = type.getDeclaredConstructors()[0];
            constructor.setAccessible(true);
            return type.cast(constructor.newInstance(arguments));
        } catch (ReflectiveOperationException e) {
            throw new LinkageError(type.getName(), e);
        }
    }
}
