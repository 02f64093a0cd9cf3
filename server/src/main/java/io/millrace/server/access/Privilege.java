package io.millrace.server.access;

import io.millrace.sql.ast.Statement;

/** What a request needs to be allowed. */
public enum Privilege {
    READ("read"),
    WRITE("write rows"),
    ADMIN("change the catalog or its queries");

    private final String activity;

    Privilege(String activity) {
        this.activity = activity;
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
