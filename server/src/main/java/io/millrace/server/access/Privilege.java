package io.millrace.server.access;

import io.millrace.sql.ast.Statement;
import java.util.Locale;

/** What a request needs to be allowed, and the role that grants it. Each includes those before it. */
public enum Privilege {
    READ("read"),
    WRITE("write rows"),
    ADMIN("administer the server");

    private final String activity;

    Privilege(String activity) {
        this.activity = activity;
    }

    public String role() {
        return name().toLowerCase(Locale.ROOT);
    }

    String activity() {
        return activity;
    }

    /** A kind of statement that is not named here needs the most. */
    public static Privilege neededBy(Statement statement) {
        if (statement instanceof Statement.InsertValues
                || statement instanceof Statement.Update
                || statement instanceof Statement.Delete) {
            return WRITE;
        }
        boolean staysInSession = statement instanceof Statement.SetProperty
                || statement instanceof Statement.UnsetProperty
                || statement instanceof Statement.Define
                || statement instanceof Statement.Undefine;
        return statement instanceof Statement.Select
                        || statement instanceof Statement.Print
                        || staysInSession
                        || describes(statement)
                ? READ
                : ADMIN;
    }

    /** Whether all it does is tell about the catalog or the cluster. */
    public static boolean describes(Statement statement) {
        return statement instanceof Statement.Show
                || statement instanceof Statement.DescribeSource
                || statement instanceof Statement.DescribeSources
                || statement instanceof Statement.DescribeFunction
                || statement instanceof Statement.DescribeConnector
                || statement instanceof Statement.Explain
                || statement instanceof Statement.ExplainQuery
                || statement instanceof Statement.AssertTopic
                || statement instanceof Statement.AssertSchema;
    }
}
