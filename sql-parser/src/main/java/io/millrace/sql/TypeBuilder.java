package io.millrace.sql;

import io.millrace.sql.ast.ColumnDefinition;
import io.millrace.sql.ast.DataType;
import io.millrace.sql.error.Span;
import io.millrace.sql.grammar.MillraceParser.ArrayTypeContext;
import io.millrace.sql.grammar.MillraceParser.BaseTypeContext;
import io.millrace.sql.grammar.MillraceParser.ColumnDefinitionContext;
import io.millrace.sql.grammar.MillraceParser.DecimalTypeContext;
import io.millrace.sql.grammar.MillraceParser.FieldTypeContext;
import io.millrace.sql.grammar.MillraceParser.MapTypeContext;
import io.millrace.sql.grammar.MillraceParser.NamedTypeContext;
import io.millrace.sql.grammar.MillraceParser.StructTypeContext;
import io.millrace.sql.grammar.MillraceParser.TypeContext;
import java.util.ArrayList;
import java.util.List;
import org.antlr.v4.runtime.tree.TerminalNode;

/** Builds types and column definitions from the parse tree. */
final class TypeBuilder {
    private final Source source;
    private final Terminals terminals;

    TypeBuilder(Source source) {
        this.source = source;
        this.terminals = new Terminals(source);
    }

    List<ColumnDefinition> columns(List<ColumnDefinitionContext> nodes) {
        return nodes.stream().map(this::column).toList();
    }

    private ColumnDefinition column(ColumnDefinitionContext node) {
        ColumnDefinition.Role role = ColumnDefinition.Role.VALUE;
        String headerName = null;
        if (node.KEY() != null) {
            role = node.PRIMARY() != null ? ColumnDefinition.Role.PRIMARY_KEY : ColumnDefinition.Role.KEY;
        } else if (node.HEADERS() != null) {
            role = ColumnDefinition.Role.HEADERS;
        } else if (node.HEADER() != null) {
            role = ColumnDefinition.Role.HEADER;
            headerName = Terminals.string(node.STRING_VALUE());
        }
        return new ColumnDefinition(
                terminals.name(node.identifier()), type(node.type()), role, headerName, source.span(node));
    }

    DataType type(TypeContext node) {
        return type(node, 1);
    }

    private DataType type(TypeContext node, int depth) {
        List<TerminalNode> suffixes = node.ARRAY();
        int baseDepth = depth + suffixes.size();
        if (baseDepth > Limit.NESTING.get()) {
            throw Depth.exceeded(source.span(node));
        }
        DataType type = baseType(node.baseType(), baseDepth + 1);
        for (TerminalNode suffix : suffixes) {
            type = new DataType.ArrayOf(type, source.span(node.getStart(), suffix.getSymbol()));
        }
        return type;
    }

    private DataType baseType(BaseTypeContext node, int innerDepth) {
        Span span = source.span(node);
        if (node instanceof ArrayTypeContext array) {
            return new DataType.ArrayOf(type(array.type(), innerDepth), span);
        }
        if (node instanceof MapTypeContext map) {
            return new DataType.MapOf(type(map.key, innerDepth), type(map.value, innerDepth), span);
        }
        if (node instanceof StructTypeContext struct) {
            List<DataType.Field> fields = new ArrayList<>();
            for (FieldTypeContext field : struct.fieldType()) {
                fields.add(new DataType.Field(terminals.name(field.identifier()), type(field.type(), innerDepth)));
            }
            return new DataType.StructOf(fields, span);
        }
        if (node instanceof DecimalTypeContext decimal) {
            return new DataType.Decimal(terminals.count(decimal.precision), terminals.count(decimal.scale), span);
        }
        return new DataType.Named(terminals.name(((NamedTypeContext) node).identifier()), span);
    }
}
