package io.millrace.runtime.task;

import io.millrace.planner.plan.Traits;
import io.millrace.runtime.operator.Foresight;
import io.millrace.runtime.row.Row;
import java.nio.ByteBuffer;

/** Reads a repartition record a few rows ahead of its input, and shows those to the operator. */
final class Lookahead {
    private final Foresight operator;
    private final Envelope.Reader envelope;
    private final Row row;
    private boolean wanted;
    private int rowsAhead;

    Lookahead(Traits traits, Foresight operator) {
        this.operator = operator;
        this.envelope = new Envelope.Reader(traits);
        this.row = new Row(traits.schema().size());
    }

    void open(ByteBuffer record) {
        wanted = operator.wantsRowsAhead();
        rowsAhead = 0;
        envelope.open(record);
    }

    /** To be called before the input reads each row of the record. */
    void step() {
        if (wanted && --rowsAhead <= 0) {
            for (rowsAhead = 0; rowsAhead < Foresight.ROWS && envelope.hasRow(); rowsAhead++) {
                envelope.read(row);
                operator.expect(row);
            }
            operator.prefetch();
        }
    }
}
