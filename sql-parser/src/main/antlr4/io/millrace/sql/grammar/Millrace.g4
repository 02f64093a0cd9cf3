/*
 * Millrace's SQL dialect.
 *
 * No decision here looks past a nested expression, so parsing takes linear time and the shared prediction cache stays
 * small. Where two forms start alike, one rule takes both and the tree builder tells them apart. No rule is
 * left-recursive: Continuations relies on that, and long operator chains need no stack.
 */
grammar Millrace;

options { caseInsensitive = true; }

singleStatement: statement ';' EOF;
singleExpression: expression EOF;
singleType: type EOF;
singleColumnList: (columnDefinition (',' columnDefinition)*)? EOF;

// Statements

statement
    : EXPLAIN (identifier | command)
    | command
    ;

command
    : query                                                                             #select
    | CREATE (OR REPLACE)? SOURCE? GLOBAL? sourceKind ifNotExists? identifier
        columnDefinitions? properties? (AS query)?                                      #createSource
    | INSERT INTO identifier properties? query                                          #insertSelect
    | INSERT INTO identifier names? VALUES values                                       #insertValues
    | DROP sourceKind ifExists? identifier (DELETE TOPIC)?                              #dropSource
    | ALTER sourceKind identifier addedColumn (',' addedColumn)*                        #alterSource
    | CREATE (OR REPLACE)? VIEW ifNotExists? identifier names? AS query                 #createView
    | DROP VIEW ifExists? identifier                                                    #dropView
    | CREATE (OR REPLACE)? FUNCTION ifNotExists? identifier '(' (fieldType (',' fieldType)*)? ')'
        RETURNS type RETURN expression                                                  #createFunction
    | DROP FUNCTION ifExists? identifier                                                #dropFunction
    | DELETE FROM identifier (WHERE expression)?                                        #delete
    | UPDATE identifier SET assignment (',' assignment)* (WHERE expression)?            #update
    | CREATE TYPE ifNotExists? identifier AS type                                       #createType
    | DROP TYPE ifExists? identifier                                                    #dropType
    | action=(TERMINATE | PAUSE | RESUME) (ALL | identifier)                            #controlQuery
    | (SHOW | LIST) (extensibleSubject EXTENDED? | plainSubject)                        #show
    | DESCRIBE (STREAMS | TABLES) EXTENDED?                                             #describeSources
    | DESCRIBE FUNCTION identifier                                                      #describeFunction
    | DESCRIBE CONNECTOR identifier                                                     #describeConnector
    | DESCRIBE identifier EXTENDED?                                                     #describeSource
    | PRINT resourceName (FROM BEGINNING)? ((INTERVAL | SAMPLE) INTEGER_VALUE)? limit?  #print
    | SET name=STRING_VALUE '=' value=STRING_VALUE                                      #setProperty
    | UNSET STRING_VALUE                                                                #unsetProperty
    | ALTER SYSTEM name=STRING_VALUE '=' value=STRING_VALUE                             #alterSystem
    | DEFINE identifier '=' STRING_VALUE                                                #define
    | UNDEFINE identifier                                                               #undefine
    | RUN SCRIPT STRING_VALUE                                                           #runScript
    | CREATE (SOURCE | SINK) CONNECTOR ifNotExists? identifier properties               #createConnector
    | DROP CONNECTOR ifExists? identifier                                               #dropConnector
    | ASSERT (NOT EXISTS)? TOPIC resourceName properties? (TIMEOUT interval)?           #assertTopic
    | ASSERT (NOT EXISTS)? SCHEMA (SUBJECT resourceName (ID INTEGER_VALUE)? | ID INTEGER_VALUE)
        (TIMEOUT interval)?                                                             #assertSchema
    | ASSERT VALUES identifier names? VALUES values                                     #assertValues
    | ASSERT NULL VALUES identifier names? KEY values                                   #assertTombstone
    | ASSERT sourceKind identifier columnDefinitions? properties?                       #assertSource
    ;

sourceKind: STREAM | TABLE;
ifExists: IF EXISTS;
ifNotExists: IF NOT EXISTS;
extensibleSubject: STREAMS | TABLES | QUERIES | ALL? TOPICS;
plainSubject: CATALOG | VIEWS | FUNCTIONS | TYPES | PROPERTIES | VARIABLES | (SOURCE | SINK)? CONNECTORS | CONNECTOR PLUGINS;
resourceName: identifier | STRING_VALUE;
names: '(' identifier (',' identifier)* ')';
values: '(' expressions? ')';
assignment: identifier '=' expression;

columnDefinitions: '(' columnDefinition (',' columnDefinition)* ')';
columnDefinition: identifier type (PRIMARY? KEY | HEADERS | HEADER '(' STRING_VALUE ')')?;
addedColumn: ADD COLUMN? identifier type;

properties: WITH '(' property (',' property)* ')';
property: (identifier | STRING_VALUE) '=' (literal | MINUS number);

// Queries

// In an expression a subquery is a bareQuery, so that "((" need not be read to its end to know what it starts.
query: bareQuery | '(' query ')' queryTail;
bareQuery: (WITH commonTable (',' commonTable)* queryTerm | selectBlock) queryTail;
queryTerm: selectBlock | '(' query ')';
queryTail: setOperation* orderBy? (emit paging? | paging emit?)?;
commonTable: identifier names? AS '(' query ')';
setOperation: operator=(UNION | INTERSECT | EXCEPT) (ALL | DISTINCT)? queryTerm;
orderBy: ORDER BY sortKey (',' sortKey)*;
sortKey: expression (ASC | DESC)? (NULLS (FIRST | LAST))?;
emit: EMIT (CHANGES | FINAL);
paging: limit (OFFSET skipped=(INTEGER_VALUE | PARAMETER))? | OFFSET skipped=(INTEGER_VALUE | PARAMETER) limit?;

selectBlock
    : SELECT (ALL | DISTINCT)? selectItem (',' selectItem)*
        (FROM relation window?)?
        (WHERE where=expression)?
        (GROUP BY groupBy=keys)?
        (PARTITION BY partitionBy=keys)?
        (HAVING having=expression)?
        (QUALIFY qualify=expression)?
    ;

selectItem
    : (source=identifier '.')? ASTERISK
    | expression (ARROW ASTERISK | AS? alias=identifier)?
    ;

relation: relationPrimary join*;

// The alias is reluctant, so that CROSS before JOIN is not taken for one.
relationPrimary
    : name=identifier (values | tableArguments | FOR SYSTEM_TIME AS OF asOf=operand)? (AS? alias=identifier)??
    | '(' query ')' (AS? alias=identifier names?)??
    ;

tableArguments: '(' TABLE relationPrimary PARTITION BY (identifier | names) (',' expressions)? ')';

join
    : ',' relationPrimary
    | (CROSS | INNER | side=(LEFT | RIGHT | FULL) OUTER?)? JOIN relationPrimary within? (ON expression | USING names)?
    ;

within: WITHIN (before=interval | '(' before=interval ',' after=interval ')') grace?;

window
    : WINDOW identifier?
        ( kind=TUMBLING '(' SIZE size=interval
        | kind=HOPPING '(' SIZE size=interval ',' ADVANCE BY advance=interval
        | kind=SESSION '(' size=interval
        )
        (',' RETENTION retention=interval)? (',' grace)? ')' (BY PROCESSING TIME)?
    ;

grace: GRACE PERIOD interval;
interval: INTEGER_VALUE timeUnit;
timeUnit: reservedTimeUnit | SECOND | MINUTE | HOUR | DAY;
reservedTimeUnit: MILLISECOND | MILLISECONDS | SECONDS | MINUTES | HOURS | DAYS;

// A list in parentheses arrives as a single #parenthesized key.
keys: predicate (',' predicate)*;
limit: LIMIT (INTEGER_VALUE | PARAMETER);

// Expressions, from the loosest operator to the tightest

expressions: expression (',' expression)*;
expression: conjunction (OR conjunction)*;
conjunction: predicate (AND predicate)*;
predicate: NOT* concatenation test?;

test
    : operator=(EQ | NEQ | LT | LTE | GT | GTE) concatenation                           #comparison
    | IS NOT? DISTINCT FROM concatenation                                               #distinctFrom
    | IS NOT? NULL                                                                      #isNull
    | NOT? BETWEEN low=concatenation AND high=concatenation                             #between
    | NOT? IN '(' (bareQuery | expressions) ')'                                         #in
    | NOT? LIKE concatenation (ESCAPE STRING_VALUE)?                                    #like
    ;

concatenation: sum (CONCAT sum)*;
sum: product (operators+=(PLUS | MINUS) product)*;
product: operand (operators+=(ASTERISK | SLASH | PERCENT) operand)*;
operand: signs+=(PLUS | MINUS)* primary suffix*;

// Brackets after the bare word ARRAY construct an array; anywhere else they hold one index.
suffix
    : '[' expressions? ']'                                                              #brackets
    | ARROW identifier                                                                  #field
    | '::' type                                                                         #castSuffix
    | AT TIME ZONE STRING_VALUE                                                         #atTimeZone
    ;

primary
    : literal                                                                           #constant
    | PARAMETER                                                                         #parameter
    | CASE subject=expression? when+ (ELSE otherwise=expression)? END                   #caseOf
    | CAST '(' expression AS type ')'                                                   #cast
    | MAP '(' (entry (',' entry)*)? ')'                                                 #mapConstructor
    | STRUCT '(' (member (',' member)*)? ')'                                            #structConstructor
    | EXTRACT '(' (identifier | reservedTimeUnit) FROM expression ')'                   #extract
    | intervalLiteral                                                                   #intervalConstant
    | (DATE | TIME | TIMESTAMP) STRING_VALUE                                            #timeConstant
    | EXISTS? '(' bareQuery ')'                                                         #subquery
    | functionName '(' (ASTERISK | (ALL | DISTINCT)? argument (',' argument)*)? ')'
        (FILTER '(' WHERE filter=expression ')')? over?                                 #call
    | (source=identifier '.')? name=identifier                                          #column
    | '(' expressions ')'                                                               #parenthesized
    ;

over: OVER '(' (PARTITION BY expressions)? orderBy? frame? ')';
frame: unit=(ROWS | RANGE) (first=frameBound | BETWEEN first=frameBound AND last=frameBound);
frameBound: CURRENT ROW | (UNBOUNDED | INTEGER_VALUE | interval | intervalLiteral) (PRECEDING | FOLLOWING);
intervalLiteral: INTERVAL (STRING_VALUE intervalUnit? | INTEGER_VALUE intervalUnit);
intervalUnit: timeUnit | WEEK | WEEKS | MONTH | MONTHS | YEAR | YEARS;

when: WHEN condition=expression THEN result=expression;
entry: key=expression ASSIGN value=expression;
member: identifier ASSIGN expression;
argument: lambda | reservedTimeUnit | expression;
lambda: (identifier | names) LAMBDA expression;

literal: NULL | TRUE | FALSE | STRING_VALUE | number;
number: INTEGER_VALUE | DECIMAL_VALUE | DOUBLE_VALUE;

// Types

type: baseType ARRAY*;

baseType
    : ARRAY '<' type '>'                                                                #arrayType
    | MAP '<' key=type ',' value=type '>'                                               #mapType
    | STRUCT ('<' (fieldType (',' fieldType)*)? '>' | NEQ)                              #structType
    | DECIMAL '(' precision=INTEGER_VALUE ',' scale=INTEGER_VALUE ')'                   #decimalType
    | identifier ('(' (INTEGER_VALUE | STRING) ')')?                                    #namedType
    ;

fieldType: identifier type;

// Names. A keyword that is not listed here is reserved.

identifier: functionName | MAP | STRUCT;

functionName
    : IDENTIFIER | QUOTED_IDENTIFIER
    | ADD | ALTER | ARRAY | ASC | ASSERT | CHANGES | COLUMN | CROSS | CURRENT | DATE | DAY | DEFINE | DESC | EMIT
    | ESCAPE | EXCEPT | EXPLAIN | EXTRACT | FILTER | FINAL | FIRST | FOLLOWING | FOR | FUNCTION | FUNCTIONS
    | GLOBAL | GRACE | HEADER | HEADERS | HOUR | ID | IF | INTERSECT | INTERVAL | KEY | LAST | MINUTE | MONTH
    | NULLS | OF | OFFSET | ORDER | OVER | PARTITION | PERIOD | PLUGINS | PRECEDING | PRIMARY | PROCESSING | QUALIFY | RANGE
    | REPLACE | ROW | ROWS | SCHEMA | SECOND | SESSION | SET | SHOW | SINK | SOURCE | STRING | SUBJECT | SYSTEM
    | SYSTEM_TIME | TABLES | TIME | TIMEOUT | TIMESTAMP | TYPE | TYPES | UNBOUNDED | UNDEFINE | UNION | UPDATE
    | RETURN | RETURNS | USING | VARIABLES | VIEWS | WEEK | WEEKS | YEAR | ZONE
    ;

// Tokens

ADD: 'ADD';
ADVANCE: 'ADVANCE';
ALL: 'ALL';
ALTER: 'ALTER';
AND: 'AND';
ARRAY: 'ARRAY';
AS: 'AS';
ASC: 'ASC';
ASSERT: 'ASSERT';
AT: 'AT';
BEGINNING: 'BEGINNING';
BETWEEN: 'BETWEEN';
BY: 'BY';
CASE: 'CASE';
CAST: 'CAST';
CATALOG: 'CATALOG';
CHANGES: 'CHANGES';
COLUMN: 'COLUMN';
CONNECTOR: 'CONNECTOR';
CONNECTORS: 'CONNECTORS';
CREATE: 'CREATE';
CROSS: 'CROSS';
CURRENT: 'CURRENT';
DATE: 'DATE';
DAY: 'DAY';
DAYS: 'DAYS';
DECIMAL: 'DECIMAL';
DEFINE: 'DEFINE';
DELETE: 'DELETE';
DESC: 'DESC';
DESCRIBE: 'DESCRIBE';
DISTINCT: 'DISTINCT';
DROP: 'DROP';
ELSE: 'ELSE';
EMIT: 'EMIT';
END: 'END';
ESCAPE: 'ESCAPE';
EXCEPT: 'EXCEPT';
EXISTS: 'EXISTS';
EXPLAIN: 'EXPLAIN';
EXPORT: 'EXPORT';
EXTENDED: 'EXTENDED';
EXTRACT: 'EXTRACT';
FALSE: 'FALSE';
FILTER: 'FILTER';
FINAL: 'FINAL';
FIRST: 'FIRST';
FOLLOWING: 'FOLLOWING';
FOR: 'FOR';
FROM: 'FROM';
FULL: 'FULL';
FUNCTION: 'FUNCTION';
FUNCTIONS: 'FUNCTIONS';
GLOBAL: 'GLOBAL';
GRACE: 'GRACE';
GROUP: 'GROUP';
HAVING: 'HAVING';
HEADER: 'HEADER';
HEADERS: 'HEADERS';
HOPPING: 'HOPPING';
HOUR: 'HOUR';
HOURS: 'HOURS';
ID: 'ID';
IF: 'IF';
IN: 'IN';
INNER: 'INNER';
INSERT: 'INSERT';
INTERSECT: 'INTERSECT';
INTERVAL: 'INTERVAL';
INTO: 'INTO';
IS: 'IS';
JOIN: 'JOIN';
KEY: 'KEY';
LAST: 'LAST';
LEFT: 'LEFT';
LIKE: 'LIKE';
LIMIT: 'LIMIT';
LIST: 'LIST';
LOAD: 'LOAD';
MAP: 'MAP';
MATERIALIZED: 'MATERIALIZED';
MILLISECOND: 'MILLISECOND';
MILLISECONDS: 'MILLISECONDS';
MINUTE: 'MINUTE';
MINUTES: 'MINUTES';
MONTH: 'MONTH';
MONTHS: 'MONTHS';
NAMESPACE: 'NAMESPACE';
NOT: 'NOT';
NULL: 'NULL';
NULLS: 'NULLS';
OF: 'OF';
OFFSET: 'OFFSET';
ON: 'ON';
OR: 'OR';
ORDER: 'ORDER';
OUTER: 'OUTER';
OVER: 'OVER';
PARTITION: 'PARTITION';
PAUSE: 'PAUSE';
PERIOD: 'PERIOD';
PLUGINS: 'PLUGINS';
PRECEDING: 'PRECEDING';
PRIMARY: 'PRIMARY';
PRINT: 'PRINT';
PROCESSING: 'PROCESSING';
PROPERTIES: 'PROPERTIES';
QUALIFY: 'QUALIFY';
QUERIES: 'QUERIES';
QUERY: 'QUERY';
RANGE: 'RANGE';
RENAME: 'RENAME';
REPLACE: 'REPLACE';
RESUME: 'RESUME';
RETENTION: 'RETENTION';
RETURN: 'RETURN';
RETURNS: 'RETURNS';
RIGHT: 'RIGHT';
ROW: 'ROW';
ROWS: 'ROWS';
RUN: 'RUN';
SAMPLE: 'SAMPLE';
SCHEMA: 'SCHEMA';
SCRIPT: 'SCRIPT';
SECOND: 'SECOND';
SECONDS: 'SECONDS';
SELECT: 'SELECT';
SESSION: 'SESSION';
SET: 'SET';
SHOW: 'SHOW';
SINK: 'SINK';
SIZE: 'SIZE';
SOURCE: 'SOURCE';
STREAM: 'STREAM';
STREAMS: 'STREAMS';
STRING: 'STRING';
STRUCT: 'STRUCT';
SUBJECT: 'SUBJECT';
SYSTEM: 'SYSTEM';
SYSTEM_TIME: 'SYSTEM_TIME';
TABLE: 'TABLE';
TABLES: 'TABLES';
TERMINATE: 'TERMINATE';
THEN: 'THEN';
TIME: 'TIME';
TIMEOUT: 'TIMEOUT';
TIMESTAMP: 'TIMESTAMP';
TO: 'TO';
TOPIC: 'TOPIC';
TOPICS: 'TOPICS';
TRUE: 'TRUE';
TUMBLING: 'TUMBLING';
TYPE: 'TYPE';
TYPES: 'TYPES';
UNBOUNDED: 'UNBOUNDED';
UNDEFINE: 'UNDEFINE';
UNION: 'UNION';
UNSET: 'UNSET';
UPDATE: 'UPDATE';
USING: 'USING';
VALUES: 'VALUES';
VARIABLES: 'VARIABLES';
VIEW: 'VIEW';
VIEWS: 'VIEWS';
WEEK: 'WEEK';
WEEKS: 'WEEKS';
WHEN: 'WHEN';
WHERE: 'WHERE';
WINDOW: 'WINDOW';
WITH: 'WITH';
WITHIN: 'WITHIN';
YEAR: 'YEAR';
YEARS: 'YEARS';
ZONE: 'ZONE';

EQ: '=';
NEQ: '<>' | '!=';
LT: '<';
LTE: '<=';
GT: '>';
GTE: '>=';
PLUS: '+';
MINUS: '-';
ASTERISK: '*';
SLASH: '/';
PERCENT: '%';
CONCAT: '||';
ARROW: '->';
ASSIGN: ':=';
DOUBLE_COLON: '::';
LAMBDA: '=>';
DOT: '.';
COMMA: ',';
SEMICOLON: ';';
OPEN_PAREN: '(';
CLOSE_PAREN: ')';
OPEN_BRACKET: '[';
CLOSE_BRACKET: ']';

INTEGER_VALUE: DIGIT+;
DECIMAL_VALUE: DIGIT+ '.' DIGIT* | '.' DIGIT+;
DOUBLE_VALUE: (INTEGER_VALUE | DECIMAL_VALUE) 'E' [+-]? DIGIT+;
STRING_VALUE: UNTERMINATED_STRING '\'';
IDENTIFIER: [A-Z0-9_] [A-Z0-9_@]*;
QUOTED_IDENTIFIER: OPEN_BACKQUOTE '`' | OPEN_DOUBLE_QUOTE '"';
PARAMETER: '$' DIGIT+;
VARIABLE: '${' IDENTIFIER '}';

DIRECTIVE: '--@' ~[\r\n]*;
LINE_COMMENT: '--' ~[\r\n]* -> skip;
BLOCK_COMMENT: COMMENT_BODY '*'+ '/' -> skip;
WHITESPACE: [ \t\r\n\f]+ -> skip;

// Every text has tokens, so the lexer never fails. No parser rule takes these.
UNTERMINATED_STRING: '\'' (~'\'' | '\'\'')*;
UNTERMINATED_IDENTIFIER: OPEN_BACKQUOTE | OPEN_DOUBLE_QUOTE;
UNTERMINATED_COMMENT: COMMENT_BODY '*'*;
UNRECOGNIZED: .;

fragment DIGIT: [0-9];
fragment OPEN_BACKQUOTE: '`' (~'`' | '``')*;
fragment OPEN_DOUBLE_QUOTE: '"' (~'"' | '""')*;
fragment COMMENT_BODY: '/*' (~'*' | '*'+ ~[*/])*;
