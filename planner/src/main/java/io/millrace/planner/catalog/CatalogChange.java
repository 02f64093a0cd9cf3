package io.millrace.planner.catalog;

import io.millrace.planner.function.Routine;
import io.millrace.planner.type.SqlType;

/** One step from a catalog to the next, as the command topic stores it. It was validated when it was planned. */
public sealed interface CatalogChange {
    <R> R accept(Visitor<R> visitor);

    /** One method for each kind of change. */
    interface Visitor<R> {
        R putSource(PutSource change);

        R dropSource(DropSource change);

        R startQuery(StartQuery change);

        R stopQuery(StopQuery change);

        R pauseQuery(PauseQuery change);

        R putRoutine(PutRoutine change);

        R dropRoutine(DropRoutine change);

        R putType(PutType change);

        R dropType(DropType change);

        R putView(PutView change);

        R dropView(DropView change);
    }

    /** Adds a stream or table, or replaces the one of its name. */
    record PutSource(Source source) implements CatalogChange {
        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.putSource(this);
        }
    }

    /** Removes a stream or table. Its queries are stopped by changes of their own, which come first. */
    record DropSource(String name) implements CatalogChange {
        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.dropSource(this);
        }
    }

    /** Starts a query, or gives the one of its id and number a new plan. */
    record StartQuery(PersistentQuery query) implements CatalogChange {
        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.startQuery(this);
        }
    }

    record StopQuery(String id) implements CatalogChange {
        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.stopQuery(this);
        }
    }

    /** PAUSE or RESUME. It concerns only whoever runs the query, so the catalog stays as it is. */
    record PauseQuery(String id, boolean paused) implements CatalogChange {
        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.pauseQuery(this);
        }
    }

    record PutView(View view) implements CatalogChange {
        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.putView(this);
        }
    }

    record DropView(String name) implements CatalogChange {
        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.dropView(this);
        }
    }

    /** Adds a SQL function, or replaces the one of its name. */
    record PutRoutine(Routine routine) implements CatalogChange {
        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.putRoutine(this);
        }
    }

    record DropRoutine(String name) implements CatalogChange {
        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.dropRoutine(this);
        }
    }

    record PutType(String name, SqlType type) implements CatalogChange {
        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.putType(this);
        }
    }

    record DropType(String name) implements CatalogChange {
        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.dropType(this);
        }
    }
}
