package io.millrace.planner.typing;

import io.millrace.extension.States;
import io.millrace.planner.function.JavaTypes;
import io.millrace.planner.function.TypePattern;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Set;

/** Checks the states that a processor declares, when it is made once in order to plan a query. */
final class DeclaredStates implements States {
    private final Set<String> names = new HashSet<>();

    @Override
    public <T> Value<T> value(String name, Class<T> type) {
        return declare(Value.class, name, type);
    }

    @Override
    public <T> ListOf<T> list(String name, Class<T> element) {
        return declare(ListOf.class, name, element);
    }

    @Override
    public <K, V> MapOf<K, V> map(String name, Class<K> key, Class<V> value) {
        if (JavaTypes.pattern(key).walk().anyMatch(TypePattern.MapOf.class::isInstance)) {
            throw new IllegalArgumentException("the keys of state " + name + " cannot hold a Map");
        }
        return declare(MapOf.class, name, key, value);
    }

    @Override
    public States expiringAfter(Duration timeToLive) {
        if (timeToLive.toMillis() < 1) {
            throw new IllegalArgumentException("a time to live is at least a millisecond, not " + timeToLive);
        }
        return this;
    }

    @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"}) // The proxy holds nothing of any type.
    private <S> S declare(Class<?> kind, String name, Class<?>... types) {
        if (!names.add(name)) {
            throw new IllegalArgumentException("it declares two states called " + name);
        }
        Arrays.stream(types).forEach(JavaTypes::exactly);
        return (S) java.lang.reflect.Proxy.newProxyInstance(
                kind.getClassLoader(), new Class<?>[] {kind}, (state, method, arguments) -> {
                    throw new IllegalStateException("a state can be used only during process or onTimer");
                });
    }
}
