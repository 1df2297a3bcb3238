/* These tests read grids that lie within JSON, XML or HTML. */
#include "tests/library/test_read_examples.h"

#define PACKED "2..4.41...4343.."
#define STRINGS "[\"2..4\",\".41.\",\"..43\",\"43..\"]"
#define XML_ROWS "<r>2004</r>\n<r>0410</r>\n<r>0043</r>\n<r>4300</r>\n"

/* This writes the small grid with a macro for each clue, a text for each blank and a macro for each
 * row. */
/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are strings that are joined. */
#define CELLS(ROW, CLUE, BLANK)                                                                    \
    ROW(CLUE(2) BLANK BLANK CLUE(4))                                                               \
    ROW(BLANK CLUE(4) CLUE(1) BLANK)                                                               \
    ROW(BLANK BLANK CLUE(4) CLUE(3)) ROW(CLUE(4) CLUE(3) BLANK BLANK)
/* NOLINTEND(bugprone-macro-parentheses) */
#define NO_ROW(cells) cells
#define LINE(cells) cells "\n"
#define XML_ROW(cells) "<row>" cells "</row>\n"
#define XML_CLUE(value) "<c n='7'>\n " #value "\n</c>"
#define XML_VALUE(value) "<c value='" #value "'/>"
#define XML_ATTRIBUTE(value) "<c digit='" #value "'/>"
#define XML_AT(row, col, value) "<c value='" #value "' row='" #row "' data-col='" #col "'/>\n"
#define XML_ROW_AT(row, a, b, c, d)                                                                \
    XML_AT(row, 1, a) XML_AT(row, 2, b) XML_AT(row, 3, c) XML_AT(row, 4, d)
#define XML_PLACED                                                                                 \
    XML_ROW_AT(1, 2, 0, 0, 4)                                                                      \
    XML_ROW_AT(2, 0, 4, 1, 0) XML_ROW_AT(3, 0, 0, 4, 3) XML_ROW_AT(4, 4, 3, 0, 0)
#define XML_COLUMN_AT(col) XML_AT(0, col, 1) XML_AT(1, col, 0) XML_AT(2, col, 0) XML_AT(3, col, 2)
#define XML_BOX(cells) "<box>" cells "</box>"
#define HTML_ROW(cells) "<tr>" cells "\n"
#define HTML_CLUE(value) "<td class=\"given\"><b>" #value "</b></td>"
#define HTML_OPEN_CLUE(value) "<td>" #value
#define HTML_LINE(cells) cells "<br>"
#define HTML_SPAN(value) "<span>" #value "</span>"
#define JSON_CLUE(value) "{\"v\":" #value ",\"fixed\":true},"

TEST(json_grids_are_found_below_any_key)
{
    static const struct example examples[] = {
        READS("{\"cells\":" LISTS "}", GRID),
        READS("{\"data\":{\"size\":4,\"rows\":" STRINGS "}}", GRID),
        READS("{\"all\":[" LISTS "," LISTS "]}", GRID GRID),
        READS("{\"easy\":[\"" LINE9 "\"],\"hard\":{\"a\":\"" PUZZLE9 "\",\"b\":\"" LINE9 "\"}}",
              LINE9 "\n" PUZZLE9 "\n" LINE9 "\n"),
        READS("{\"result\":{\"list\":[" TWICE(TWICE("\"" PACKED "\",")) "null]}}",
              TWICE(TWICE(GRID))),
        READS("{\"rows\":[" TIMES_14(
                  "\"G9..............\",") "\"A1..............\",\"................\"]}",
              "16 9 0"),
        READS("{\"row1\":\"2..4\",\"row2\":\".41.\",\"row3\":\"..43\",\"row4\":\"43..\"}", GRID),
        READS("{\"cells\":[" CELLS(NO_ROW, JSON_CLUE, "{\"v\":null},") "]}", GRID),
        READS("{\"grid\":[[2,\"\",\"None\",4],[0,4,1,0],[0,0,4,3],[\"4\",\"3\",0,0]]}", GRID),
        READS("{\"grid\":[\"2..4\",[0,4,1,null],\"0043\",\"4300\"]}", GRID),
        READS("{\"grid\":[\"\\u0032\\u00b7.4\",[0,\"\\u0034\",1,0],\"0043\",\"4300\"]}", GRID),
        READS("{\"block\":" LISTS ",\"grid\":" LISTS "}", GRID),
        READS("{\"box\":[3,2],\"cells\":\"" SIX "\"}\n{\"grid\":\"" SIX "\"}",
              "3x2 " SIX "\n" SIX "\n"),
        READS("{\"a\":{\"b\":" LISTS ",\"c\":\"" FULL "\"}}", FULL "\n", {.column = "c"}),
        READS("{\"a\":" LISTS ",\"b\":\"" FULL "\"}", FULL "\n", {.column = "2"}),
        READS("{\"grid\":" LISTS "} " LINE9 "\n" ROWS, GRID LINE9 "\n" GRID),
    };
    check_examples(examples, COUNT(examples));
}

TEST(xml_grids_are_found_in_text_attributes_and_elements)
{
    static const struct example examples[] = {
        READS("<?xml version=\"1.0\"?>\n<s a=\"1\"\n  b='x > y'>\n" XML_ROWS "</s>\n" ROWS,
              GRID GRID),
        READS("<s>" CELLS(XML_ROW, XML_CLUE, "<c/>") "</s>", GRID),
        READS("<s>" CELLS(NO_ROW, XML_VALUE, "<c> </c>") "<level>3</level></s>", GRID),
        READS("<s>\n" ROWS "\n" FIELDS "</s>", GRID GRID),
        READS("<s><a>2004</a><b>0410</b><c>0043</c><d>4300</d></s>", GRID),
        READS("<pre>\n" TWICE(CELLS(LINE, HTML_CLUE, "<td/>")) "</pre>", GRID GRID),
        READS("<s>" XML_ROW(". . . <b>4</b>") XML_ROW("<b>0</b><i>4</i><b>1</b><b>0</b>")
                  XML_ROW("0043") XML_ROW("4300") "</s>",
              "0004041000434300\n"),
        READS("<s><p>. 2 1 .</p><p>. . . <b>4</b></p><p>. . . .</p><p><b>3</b> . . .</p></s>",
              "0210000400003000\n"),
        READS("<p>" CELLS(HTML_LINE, HTML_SPAN, "<i>.</i>") "</p>", GRID),
        READS("<s><cursor row='3' col='3'/>" TWICE("<g>" XML_PLACED "</g>") "</s>", GRID GRID),
        READS("<g data='\n\n" ROWS "'/>", GRID),
        READS("<s><![CDATA[\n" LISTS "\n]]><!--\n" FULL "\n--></s>", GRID),
        READS("<all><g data='" LINE9 "'\n/><g data='" PUZZLE9 "'/></all>", LINE9 "\n" PUZZLE9 "\n"),
        READS("<html><meta a=b><h1>Week 3</h1><table>" CELLS(XML_ROW, HTML_CLUE,
                                                             "<td></td>") "</table>",
              GRID),
        READS("<table>" CELLS(XML_ROW, HTML_CLUE, "<td>&nbsp;</td>") "</table>", GRID),
        READS("<table>" CELLS(HTML_ROW, HTML_OPEN_CLUE, "<td>0") "</table>", GRID),
        READS("2 0 0 4<br>0 <b>4</b> 1 0<br/>\n<p><b>0</b> 0 <i>4</i> 3</p>\n4 3 0 0\n", GRID),
    };
    check_examples(examples, COUNT(examples));
}

TEST(solutions_and_settings_are_passed_over)
{
    static const struct example examples[] = {
        READS("{\"boards\":[{\"solution\":\"" FULL "\",\"value\":" LISTS "},{\"value\":" LISTS
              ",\"solution\":\"" FULL "\"}]}",
              GRID GRID),
        READS("{\"id\":\"5f8d0d55b54764421b7156c3\",\"date\":\"2024-01-05T12:30:45Z\",\"ms\":"
              "\"1700000000000000\",\"seed\":18446744073709551615,\"score\":NaN,\"at\":[1,2,3,4],"
              "\"x\":" LISTS "}",
              GRID),
        READS("{\"q\":\"" PUZZLE9 "\",\n\"a\":\"" FULL9 "\"}", PUZZLE9 "\n"),
        READS("{\"result\":\"ok\",\"grid\":" LISTS ",\"steps\":[" LISTS "]}", GRID),
        READS("<g q='" PUZZLE9 "' a='" FULL9 "'/>", PUZZLE9 "\n"),
        READS("<s><id>1234</id><size>4</size><start>" XML_ROWS "</start><solution>" FULL
              "</solution></s>",
              GRID),
    };
    check_examples(examples, COUNT(examples));
}

TEST(a_name_counts_only_as_a_whole_word)
{
    static const struct example examples[] = {
        READS("{\"lock\":" LISTS "}", GRID),
        READS("{\"Blocks\":" LISTS "}", "line 1: these cells are listed by box"),
        READS("<s><on>1</on>" CELLS(NO_ROW, HTML_SPAN, "<i>.</i>") "</s>", GRID),
        READS("<s>" CELLS(XML_ROW, HTML_CLUE, "<td>&</td>") "</s>", "line 1: \"&\" is not a cell"),
        READS("<s><id>1</id><puzzle>1234341221434325</puzzle></s>",
              "1 2 3 4 3 4 1 2 2 1 4 3 4 3 2 5\n"),
    };
    check_examples(examples, COUNT(examples));
}

TEST(nested_damage_is_refused_at_its_line)
{
    static const struct example examples[] = {
        READS("{\"p\":{\n\"p1\":\"" LINE9 "\",\n\"p2\":\"" LINE9 "1\"}}",
              LINE9 "\nline 3: 82 cells"),
        READS("<s>\n<r>2004</r>\n<r>0410</r>\n<r>00430</r>\n<r>4300</r></s>",
              "line 4: this line has 5"),
        READS(TWICE("{\"grid\":[[2,0,0,4],[0,4,1,0]]}\n"),
              "line 1: the grid that starts here has 2 rows"),
        READS("{\"grid\":[[2,0,0,4],\n[0 4]]}", "line 2: the JSON object is damaged"),
        READS("{\"name\":\"x\",\"size\":4}", "line 1: the JSON object holds no grid"),
        READS("{\"grid\":" LISTS "}", "line 1: the JSON object holds no grid under",
              {.column = "x"}),
        READS("{\"all\":[{\"puzzle\":null,\"solution\":\"" FULL "\"}]}",
              "line 1: this object or element has a solution"),
        READS("<s>" TWICE(TWICE("<c>9</c><c>1</c><c>2</c><c>7</c>")) "</s>",
              "line 1: these elements leave out"),
        READS("<s>" CELLS(XML_ROW, XML_ATTRIBUTE, "<c/>") "</s>",
              "line 1: these elements leave out"),
        READS("<s>" CELLS(XML_BOX, XML_VALUE, "<c/>") "</s>",
              "line 1: these cells are listed by box"),
        READS("{\"columns\":" LISTS "}", "line 1: these cells are listed by box or by column"),
        READS("<s>" XML_COLUMN_AT(0) XML_COLUMN_AT(1) XML_COLUMN_AT(2) XML_COLUMN_AT(3) "</s>",
              "line 5: the row and column of this cell are out of order"),
        READS("<s><r row='1'>0410</r>\n<r row='0'>2004</r><r>0043</r><r>4300</r></s>",
              "line 2: the row and column"),
        READS("<s>\n<!-- " ROWS, "line 2: this tag or comment is never closed"),
        READS("{\"a\":" TIMES_14(TIMES_14("[[")), "line 1: these elements are nested too deeply"),
    };
    check_examples(examples, COUNT(examples));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(json_grids_are_found_below_any_key),
        cmocka_unit_test(xml_grids_are_found_in_text_attributes_and_elements),
        cmocka_unit_test(solutions_and_settings_are_passed_over),
        cmocka_unit_test(a_name_counts_only_as_a_whole_word),
        cmocka_unit_test(nested_damage_is_refused_at_its_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
