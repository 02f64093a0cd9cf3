package io.millrace.planner.json;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.planner.catalog.CatalogChange;
import io.millrace.planner.catalog.Source;
import io.millrace.planner.catalog.SourceColumn;
import io.millrace.planner.expr.Expr;
import io.millrace.planner.plan.FormatSpec;
import io.millrace.planner.type.SqlType;
import io.millrace.planner.type.SqlType.Column;
import io.millrace.sql.ast.SourceKind;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PlanJsonTest {
    @Test
    void membersOfSealedTypesGoByTheirSimpleNames() {
        Expr column = new Expr.ColumnRef(2, new SqlType.ArrayType(SqlType.STRING));

        assertThat(new String(PlanJson.write(column), UTF_8).replace('"', '\''))
                .isEqualTo("{'@':'ColumnRef','index':2,"
                        + "'type':{'@':'ArrayType','element':{'@':'Simple','kind':'STRING'}}}");
    }

    @Test
    void aChangeComesBackEqual() throws IOException {
        SqlType nested = new SqlType.StructType(
                List.of(new Column("price", new SqlType.MapType(SqlType.STRING, new SqlType.DecimalType(6, 2)))));
        CatalogChange change = new CatalogChange.PutSource(new Source(
                "S",
                SourceKind.STREAM,
                List.of(
                        SourceColumn.key(new Column("K", SqlType.INTEGER)),
                        SourceColumn.value(new Column("V", nested))),
                "s",
                4,
                new FormatSpec("DELIMITED", false, Map.of("delimiter", "|")),
                null,
                new FormatSpec("JSON", true, Map.of()),
                new Source.EventTime("K", null),
                Source.Origin.DECLARED,
                "CREATE ..."));

        assertThat(PlanJson.read(PlanJson.write(change), CatalogChange.class)).isEqualTo(change);
    }

    @Test
    void whatFitsIsWhatCanBeWrittenAndReadBack() {
        Expr deep = Expr.Literal.TRUE;
        int length = PlanJson.write(deep).length;
        assertThat(PlanJson.fits(deep, length)).isTrue();
        assertThat(PlanJson.fits(deep, length - 1)).isFalse();

        for (int level = 0; level < 600; level++) {
            deep = new Expr.And(List.of(deep));
        }
        assertThat(PlanJson.fits(deep, Integer.MAX_VALUE)).isFalse();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{'@':'RenameType','name':'T'}",
                "{'@':'io.millrace.planner.catalog.CatalogChange$DropType','name':'T'}",
                "{'@':'DropType','name':'T','cascade':true}",
                "{'@':'DropType'}",
                "{'name':'T'}",
                "{'@':'DropType','name':'T'} 1",
                "null"
            })
    void whatIsNotFullyUnderstoodIsRefused(String json) {
        byte[] bytes = json.replace('\'', '"').getBytes(UTF_8);

        assertThatThrownBy(() -> PlanJson.read(bytes, CatalogChange.class)).isInstanceOf(IOException.class);
    }
}
