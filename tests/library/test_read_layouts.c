/* These tests cover each kind of layout and each kind of damage, mostly on one small grid. */
#include "tests/library/test_read_examples.h"

TEST(rows_take_any_separator_and_frame)
{
    static const struct example examples[] = {
        READS(ROWS, GRID),
        READS("2..4\r.41.\r..43\r43..", GRID),
        READS(FIELDS, GRID),
        READS("2;;;4;\n;4;1;;\n;;4;3;\n4;3;;;\n", GRID),
        READS("2,,,4,,,\n,4,1,,,,\n,,4,3,,,\n4,3,,,,,\n", GRID),
        READS("2\t\t\t4\n\t4\t1\t\n\t\t4\t3\n4\t3\t\t\n", GRID),
        READS("2:0:0:4\n0:4:1:0\n0:0:4:3\n4:3:0:0\n", GRID),
        READS("2|||4\n|4|1|\n||4|3\n4|3||\n", GRID),
        READS("\"2\",\"\",\"\",\"4\"\n\"\",\"4\",\"1\",\"\"\n,,4,3\n4,3,,\n", GRID),
        READS("02 00 00 04\n00 04 01 00\n.. .. 04 03\n4.0 3.0 nan nan\n", GRID),
        READS("2.000000000000000000e+00 0 0 0.4E+01\n0 4 1 0\n0 0 4 3\n4 3 0 0\n", GRID),
        READS("2.00,,,\n,,1E+00,\n,,,3\n4,,,\n", "2000001000034000\n"),
        READS("2 _ * 4\n? 4 1 -\n+ x 4 3\n4 3 X .\n", GRID),
        READS("2.|.4\n.4|1.\n--+--\n..|43\n43|..\n", GRID),
        READS("| A | B | C | D |\n|---|:-:|---|---|\n| 2 |   |   | 4 |\n|   | 4 | 1 |   |\n"
              "|   |   | 4 | 3 |\n| 4 | 3 |   |   |\n",
              GRID),
        READS("2 0 0 4\n0 4 1 0\n- - - - -\n0 0 4 3\n4 3 0 0\n", GRID),
        READS("\xef\xbb\xbf"
              "2\xc2\xa0"
              "0 0 \x1b[31m4\x1b[0m\n0\u3000"
              "\uff14 1 \uff58\n0 0 4 3\n4 3 \xc2\xb7 0\n\x1a",
              GRID),
        READS("2 0 0 4\n\n0 4 1 0\n0 0 4 3 # note\n4 3 0 0 // note\n", GRID),
        READS("2  4\n 41 \n  43\n43  \n", GRID, {.blank = " "}),
        READS("| 2   |   4 |\n|   4 | 1   |\n+     +     +\n|     | 4 3 |\n| 4 3 |     |\n", GRID,
              {.blank = " "}),
    };
    check_examples(examples, COUNT(examples));
}

TEST(other_encodings_are_harmless_in_prose_and_refused_among_cells)
{
#define NOT_ASCII "a character outside ASCII is not a cell"
    static const struct example examples[] = {
        READS("Gr\xfc\xdf Gott \xe2\x95\n# \xb7\xa0\xff \xe2\n" ROWS "\xef\xbc", GRID),
        READS("\x90\x94\x93\xc6 1\n" LINE9 ",tr\xe8s dur\n", LINE9 "\n"),
        READS(ROWS "2 \xb7 \xb7 4\n", GRID "line 5: " NOT_ASCII),
        READS("\xb7\xb7\xb7\xb7"
              "7\xb7"
              "1\xb7\xb7\n" ROWS,
              "line 1: " NOT_ASCII),
        READS(ROWS "53\xb7\xa6\xb7"
                   "7\xb7\xa6\xb7\xb7\xb7\n",
              GRID "line 5: " NOT_ASCII),
        READS("2\xa0.\xa0.\xa0"
              "4\xa0.\xa0.\xa0.\xa0.\xa0.\n" ROWS,
              "line 1: " NOT_ASCII),
    };
    check_examples(examples, COUNT(examples));
    static const char unmarked_utf16[] = "2\0.\0.\0004\0\n";
    assert_true(reads_as(file_of(unmarked_utf16, sizeof unmarked_utf16),
                         (struct sudoku_read_options){0}, "line 1: this is binary"));
}

TEST(what_surrounds_a_grid_is_not_cells)
{
    static const struct example examples[] = {
        READS("2\n4\n" ROWS "unsolvable\ntimeout\nGrid 02\n" ROWS, GRID GRID),
        READS("SUDOKU\nN = 4\n2024-01-05\n12:30:45\nTime: 0.5 s\n9 x 9 next\n4 x 4\n" ROWS, GRID),
        READS("1000\n" LINE9 "\n", LINE9 "\n"),
        READS("1\n" LINE9 "\n2\n" LINE9 "\n", LINE9 "\n" LINE9 "\n"),
        READS("  1 2 3 4\nA 2 0 0 4\nB 0 4 1 0\nC 0 0 4 3\nD 4 3 0 0\n", GRID),
        READS("0 1 2 3 4\n1 2 0 0 4\n2 0 4 1 0\n3 0 0 4 3\n4 4 3 0 0\n", GRID),
        READS("0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15\n2,0,0,4,0,4,1,0,0,0,4,3,4,3,0,0\n", GRID,
              {.size = 4}),
        READS(TIMES_14("c1,c2,c10,") "\n" ROWS, GRID),
        READS("2__4\n_41_\n__43\n____\n", "2004041000430000\n"),
        READS("1234\n3412\n2143\n****\n", "1234341221430000\n", {.blank = "*"}),
        READS("1 2 3 4\n" ROWS, GRID),
        READS(FULL_ROWS ROWS, FULL "\n" GRID),
        READS(FULL_ROWS "\n" ROWS, FULL "\n" GRID),
        READS("Title,,,\n,,,\n" FIELDS ",,,\n" FIELDS ",,,\n,,,\n", GRID GRID),
        READS(",,,\n,4,1,\n,,4,3\n,,,\n", "0000041000430000\n"),
        READS(",0,1,2,3\n0,2,,,4\n1,,4,1,\n2,,,4,3\n3,4,3,,\n", GRID),
        READS(",,,,\n,2,,,4\n,,4,1,\n,,,4,3\n,4,3,,\n", GRID),
    };
    check_examples(examples, COUNT(examples));
}

TEST(a_line_of_fields_gives_its_first_grid_or_its_column)
{
    static const struct example examples[] = {
        READS("#12 " LINE9 " rated [1, 2, 3]\n", LINE9 "\n"),
        READS("20240105123000001," LINE9 "\n", LINE9 "\n"),
        READS("da39a3ee5e6b4b0d3255bfef95601890afd80709 " LINE9 "\n", LINE9 "\n"),
        READS("Puzzle 7: 2 0 0 4 0 4 1 0 0 0 4 3 4 3 0 0 easy\n", GRID),
        READS("[{'q': '" LINE9 "', 'n': [1]}, {'q': '" LINE9 "'}]", LINE9 "\n" LINE9 "\n"),
        READS("2..4.41...4343..," FULL "\n," FULL "\n", GRID "line 2: this line has a solution"),
        READS("id,q,level\n1," FULL ",easy\n,,\n2,,easy\n", FULL "\nline 4: column q holds no grid",
              {.column = "q"}),
        READS(LINE9 "," LINE9 "\r\n" LINE9 "\n" LINE9 "," LINE9 "\n," FULL "\n",
              LINE9 "\n" LINE9 "\n" LINE9 "\nline 4: this line has a solution"),
        READS("2..4 .41. ..43 43..\n", GRID),
        READS("id,puzzle,solution\n1,2..4.41...4343..," FULL "\n", GRID),
        READS("id,puzzle,\"Solution\"\n\"a,b\",2..4.41...4343..," FULL "\n", FULL "\n",
              {.column = "solution"}),
        READS("2..4.41...4343..:1:" FULL "\n", FULL "\n", {.column = "3"}),
        READS("id,grid\n1,\"" LISTS "\"\n", GRID, {.column = "grid"}),
        READS("a,b\n" FULL ",\n", "line 2: column b holds no grid", {.column = "b"}),
        READS("id,puzzle\n1," FULL "\n", "line 2: no heading", {.column = "quiz"}),
    };
    check_examples(examples, COUNT(examples));
}

TEST(lists_and_objects_read_however_they_are_wrapped)
{
    static const struct example examples[] = {
        READS("[" LISTS "," LISTS "]", GRID GRID),
        READS("int g[4][4] = {{2,0,0,4,}, /* 1 2 */ {0,4,1,0},\n{0,0,4,3},{4,3,0,0}};", GRID),
        READS("int g[] = {\n2,0,0,4,\n0,4,1,0,\n0,0,4,3,\n4,3,0,0\n};", GRID),
        READS("g = [['2','','',4],\n[None,4,1,''],\n[0,0,4,3],\n[4,3,0,0]]", GRID),
        READS("[\"2..4\", \".41.\", \"..43\", \"43..\"]", GRID),
        READS("[\n\"" LINE9 "\",\n\"" LINE9 "\"\n]", LINE9 "\n" LINE9 "\n"),
        READS("[\n [\n  2,\n  null,\n  0,\n  4\n ],\n[0,4,1,0],[0,0,4,3],[4,3,0,0]]", GRID),
        READS("{\"grid\":" LISTS ",\"result\":null,\"solution\":\"" FULL "\"}", GRID),
        READS("{\"result\":" LISTS ",\"x\":{\"grid\":\"}\\\"\"},\"grid\":\"" FULL "\"}", GRID),
        READS("[{\n \"size\": 4,\n \"grid\":\n" LISTS "\n},\n{\"puzzle\":\"" FULL "\"}]",
              GRID FULL "\n"),
        READS("{\"grid\":" LISTS ",\"solution\":\"" FULL "\"}", FULL "\n", {.column = "solution"}),
        READS("{\"grid\":" LISTS, "line 1: the JSON object is cut short"),
        READS("{\"cells\":" LISTS "}", GRID, {.column = "cells"}),
        READS("{\"grid\":[[1,2,3],[1,2,3,4,1],[],[]]}", "line 1: 3 cells make neither"),
        READS("{\"grid\":" LISTS ",\"box\":[2,3]}", "line 1: the \"box\" beside this grid is no"),
        READS("[[2,0,0,4],[0,4,1],[0,0,0,4,3],[4,3,0,0]]", "line 1: this line has 3 cells"),
        READS("[[[2,0,0,4],[0,4,1,0],[0,0,4,3]]," LISTS "]", "line 1: the grid that starts here"),
    };
    check_examples(examples, COUNT(examples));
}

TEST(boxes_come_from_the_user_the_header_or_the_frame)
{
    static const struct example examples[] = {
        READS("6x6\n" SIX_ROWS, SIX "\n"),
        READS("3x2\n" SIX_ROWS SIX_ROWS, "3x2 " SIX "\n3x2 " SIX "\n"),
        READS("3 2\n" SIX_ROWS, SIX "\n", {.box_height = 2, .box_width = 3}),
        READS("{\"box\":[3,2],\"grid\":\"" SIX "\"}", "3x2 " SIX "\n"),
        READS("6 5|0 0|0 0\n000001\n000000\n000000\n000000\n000020\n", "3x2 " SIX "\n"),
        READS("9x9\n" SIX_ROWS, "line 1: 9x9 is neither the size nor the box"),
        READS(ROWS, "line 1: 4 cells are neither", {.box_height = 2, .box_width = 3}),
        READS(ROWS, "line 0: boxes of 2x3", {.size = 4, .box_height = 2, .box_width = 3}),
    };
    check_examples(examples, COUNT(examples));
}

TEST(symbols_and_wrong_values_come_through)
{
    static const struct example examples[] = {
        READS(TWICE(TIMES_14(". . ")) "a b c d e f a b",
              "0000000000000000000000000000000000000000000000000000000012345612\n"),
        READS("b..D\n.da.\n..dc\nDC..\n", GRID),
        READS("x..z\n.ZW.\n..zy\nzy00\n", GRID, {.symbols = "wxyz"}),
        READS("1..3\n.30.\n..32\n32..\n", GRID, {.symbols = "0123"}),
        READS("2 -1 -1 4 0 4 1 0 0 0 4 3 4 3 0 0", GRID, {.minus_one_is_blank = true}),
        READS("2oo4\no41o\noo43\n43oo\n", GRID, {.blank = "o"}),
        READS("-1 257 5 5\n5 5 5 5\n-9223372036854775808 0 0 0\n-100 -100 -100 -100\n",
              "-1 257 5 5 5 5 5 5 -9223372036854775808 0 0 0 -100 -100 -100 -100\n"),
        READS("0F9.............\n" TIMES_14("................\n") "a...............\n",
              "1 16 10 0"),
        READS("0G9.............\n" TIMES_14("................\n") "a...............\n", "0 16 9 0"),
        READS("0123456789ABCDEF\n0F90000000000000\n" TIMES_14(
                  "0000000000000000\n") "a000000000000000\n",
              "1 16 10 1"),
        READS("1..4\n.41.\n..43\n43..\n", "line 1: \"4\" is no symbol", {.symbols = "0123"}),
        READS(ROWS, "line 0: --symbols takes", {.symbols = "abca"}),
    };
    check_examples(examples, COUNT(examples));
}

TEST(damage_is_refused_at_its_line_after_the_grids_before_it)
{
    static const struct example examples[] = {
        READS("2 0 0 4 1 1\n0 4 1 0\n0 0 4 3\n4 3 0 0\n", "line 1: this line has 6 cells"),
        READS(ROWS "2 0 0 4\n0 4 1 0 1\n", GRID "line 6: this line has 5 cells"),
        READS("2 0 0 4\n0 4 1 0\n0 0 4 3\n\n" ROWS, "line 1: the grid that starts here has 3 rows"),
        READS("2,0,0,4,\n0,4,1,\n0,0,4,3,\n4,3,0,0,\n", "line 2: this line has 4 fields"),
        READS("2,,,4\n,4,,1,\n,,4,3\n4,3,,\n", "line 2: this line has 5 cells"),
        READS(",,,\n,4,1,\n,,4,3\n4,3,,\n,,,\n", "line 1: either this empty row"),
        READS(",tbd,,5,,,7,,\n", "line 1: \"tbd\" is not a cell"),
        READS("2.#4.41...4343..\n", "line 1: \"#\" is not a cell"),
        READS("9" FULL FULL "123 " FULL FULL "1234123412349",
              "line 1: a grid is cut into 36 and 45"),
        READS("2 0 99999999999999999999999999 4", "line 1: \"999999999999999999999999...\" is too"),
        READS("2..4\n.4~.\n..43\n43..\n", "line 2: \"~\" is not a cell"),
        READS("2 0 0 4\n0 4 1.5 0\n0 0 4 3\n4 3 0 0\n", "line 2: \"1.5\" is not a cell"),
        READS("2 0 0 4\n0 4 1 0\n0 q 4 3\n4 3 0 0\n", "line 3: \"q\" is no symbol"),
        READS("2 0 0 9223372036854775808\n", "line 1: \"9223372036854775808\" is too large"),
        READS(ROWS "2 0\n", GRID "line 5: these numbers are too few"),
        READS("1\n2\n3\n4\n" ROWS, "line 3: these numbers are too few"),
        READS(LINE9 "1," LINE9 "\n", "line 1: 82 cells make neither"),
        READS(LINE9 "\n" SIX "9999999999999999999999999999",
              LINE9 "\nline 2: 64 cells are too few"),
        READS("2..4 .41. ..4 43..\n", "line 1: 15 cells in groups"),
        READS(TIMES_14("1 2 3 4 5 6 7 8 9 10 11 12 13 14 16 15\n"), "line 1: this 16x16 grid ends"),
        READS(TWICE(TWICE(TWICE(TWICE("1234123412567895\n")))),
              "line 1: this is one 16x16 grid or 16 grids of 4x4; give --size 16 or --size 4"),
        READS(ROWS "@@3@@@@1@\n", GRID "line 5: \"@\" is not a cell; if it marks a blank"),
        READS(LINE9 "\n0061050\n" LINE9 "\n", LINE9 "\nline 2: this line is too short"),
        READS("2,,,4\n,4,1,#N/A\n,,4,3\n4,3,,\n", "line 2: \"#N/A\" is not a cell"),
        READS("2,,,4\n,4,1,\n,,4,#DIV/0!\n4,3,,\n", "line 3: \"#DIV/0\" is not a cell"),
        READS("2..4\n.41.\n..43\n****\n", "line 1: a line of \"*\""),
        READS("only words\n", "line 0: no grid"),
        READS(ROWS "\x7f"
                   "ELF\x02\x01",
              GRID "line 5: this is binary"),
    };
    check_examples(examples, COUNT(examples));
}

TEST(a_puzzle_with_an_unknown_blank_never_passes_for_prose)
{
    static const struct example examples[] = {
        READS("2 NA NA 4\nnil 4 1 nil\nNULL <NA> 4 3\n4 3 NA NA\n", GRID),
        READS(ROWS "2 zz zz 4\n", GRID "line 5: \"zz\" is not a cell; if it marks a blank"),
        READS("2 zz zz 4\nzz 4 1 zz\nzz zz 4 3\n4 3 zz zz\n", GRID, {.blank = "zz"}),
        READS("gap 2 3 4\n3 gap 1 2\n2 1 gap 3\n4 3 2 gap\n" ROWS, "line 1: \"gap\" is not"),
        READS("Nil,Nil,Nil,Nil,Nil,Nil\n" ROWS, "line 1: \"Nil\" is not"),
        READS("~ ~ 7 ~ ~ ~ ~ ~ ~\n" ROWS, "line 1: \"~\" is not"),
        READS("2@@@\n@@1@\n@@@3\n@3@@\n" ROWS, "line 1: \"@\" is not"),
        READS("#41#\n" ROWS, "line 1: \"#\" is not a cell; if it marks a blank, give --blank='#'"),
        READS("# # 7 # 2 8 # # #\n" ROWS, "line 1: \"#\" is not"),
        READS("[['#', 4, 1, '#'],\n" ROWS, "line 1: \"#\" is not"),
        READS("//7/28///\n" ROWS, "line 1: \"/\" is not"),
        READS("## 4 1 ##\n" ROWS, "line 1: \"#\" is not"),
        READS("\u25cb41\u25cb\n" ROWS, "line 1: a character outside ASCII is not a cell"),
        READS("& 5 & & & 3 & & & \\\\ \\hline\n" ROWS, "line 1: \"&\" is not"),
        READS("2 ## ## 4\n## 4 1 ##\n## ## 4 3\n4 3 ## ##\n", GRID, {.blank = "#"}),
        READS("2##4\n#41#\n##43\n43##\n", GRID, {.blank = "#"}),
        READS("2//4\n/41/\n//43\n43//\n", GRID, {.blank = "/"}),
        READS("##34341221434321,1\n", "0034341221434321\n", {.blank = "#", .column = "1"}),
        READS("#" LINE9 "\n# " LINE9
              " # old\n#2004\n# 0 4 1 0 # a row\n#### 12 ####\n// 1 2 3 4\n" ROWS,
              GRID),
        READS("\u2116123\nGrid 1  Grid 2\nLevel 1 2 3\nthreads: 1 2 4\nX1 X2 X3 X4\n" ROWS, GRID),
    };
    check_examples(examples, COUNT(examples));
}

TEST(colons_for_blanks_are_refused_and_other_colons_are_not)
{
#define ADVICE "\":\" is not a cell; if it marks a blank, give --blank=':'"
    static const struct example examples[] = {
        READS(ROWS "\n::21::::9\n6:::::::1\n", GRID "line 6: " ADVICE),
        READS(ROWS "\n57:283146\n8165742:9\n", GRID "line 6: " ADVICE),
        READS(":2:4\n", "line 1: " ADVICE),
        READS("2 : : 4\n", "line 1: " ADVICE),
        READS("53:|:7:|:::\n", "line 1: " ADVICE),
        READS(FULL "\n2::4:41:::4343::\n", FULL "\nline 2: " ADVICE),
        READS("17,2::4:41:::4343::,easy\n", "line 1: " ADVICE),
        READS("2::4\n:41:\n::43\n43::\n", GRID, {.blank = ":"}),
        READS("1:30\n12:30:45\nstd::array<int, 4> a = b[1::2];\n# 2::4:41:::4343::\n" ROWS, GRID),
        READS("2:0:0:4\n0 4 : 1 0\n0043\n4 3 0 0 // a::b\n", GRID),
        READS("7::" LINE9 "::easy\n", LINE9 "\n"),
    };
    check_examples(examples, COUNT(examples));
}

TEST(a_line_gives_every_puzzle_but_no_solution)
{
    static const struct example examples[] = {
        READS(LINE9 " " PUZZLE9 "\n", LINE9 "\n" PUZZLE9 "\n"),
        READS(LINE9 "," LINE9 "," LINE9 "\n", LINE9 "\n" LINE9 "\n" LINE9 "\n"),
        READS(PUZZLE9 "," FULL9 "," LINE9 "," FULL9 "\n", PUZZLE9 "\n" LINE9 "\n"),
        READS(FULL9 "," PUZZLE9 "\n", FULL9 "\n"),
        READS(FULL " 2143341212344321 4321123421433412\n",
              FULL "\n2143341212344321\n4321123421433412\n"),
        READS("1134341221434321," FULL "\n", "1134341221434321\n"),
        READS("2..4.41...4343.. " OTHER "\n", GRID "1004041000434300\n"),
        READS("<all><p id='1'>" LINE9 "</p><p>" PUZZLE9 "</p></all>\n", LINE9 "\n" PUZZLE9 "\n"),
        READS(LINE9 " " SIX "\n", LINE9 "\n" SIX "\n"),
        READS(LINE9 " " PUZZLE9 "0\n", LINE9 "\nline 1: 82 cells"),
        READS(LINE9 " 6670903752021072936960\n", LINE9 "\n"),
    };
    check_examples(examples, COUNT(examples));
}

TEST(headings_name_the_column_of_the_puzzles)
{
    static const struct example examples[] = {
        READS("id,solution,puzzle\n1," FULL9 "," PUZZLE9 "\n", PUZZLE9 "\n"),
        READS("\"Solved\";\"Unsolved\"\n" FULL9 ";" PUZZLE9 ";\n", PUZZLE9 "\n"),
        READS("answer\tstart\n" FULL9 "\t" PUZZLE9 "\n", PUZZLE9 "\n"),
        READS("solution puzzle\n" FULL9 " " PUZZLE9 "\n", PUZZLE9 "\n"),
        READS("puzzle_id,before,quiz\n20240105123000001," LINE9 "," PUZZLE9 "\n", PUZZLE9 "\n"),
        READS("solution,puzzle\n" FULL9 "," PUZZLE9 "\n", FULL9 "\n", {.column = "1"}),
        READS("puzzle_id,solution\n1," FULL9 "\n", FULL9 "\n"),
        READS("solution,puzzle\n" FULL9 ",\n", "line 2: this line has a solution"),
        READS("solution,puzzle\n" FULL9 "," PUZZLE9 "\n" FULL9 ",?\n",
              PUZZLE9 "\nline 3: this line has a solution"),
        READS("solution,puzzle\n" FULL9 "," PUZZLE9 "0\n", "line 2: 82 cells"),
        READS("solution,puzzle\n" FULL9 "," PUZZLE9 "\n" LINE9 "\n" FIELDS,
              PUZZLE9 "\n" LINE9 "\n" GRID),
        READS("Solved puzzles\n" PUZZLE9 " " FULL9 "\n", PUZZLE9 "\n"),
        READS("Puzzle,,,\n" FIELDS, GRID),
    };
    check_examples(examples, COUNT(examples));
}

TEST(labels_and_margins_are_not_cells)
{
    static const struct example examples[] = {
        READS("\"\",\"V1\",\"V2\",\"V3\",\"V4\"\n\"1\",2,NA,NA,4\n\"2\",NA,4,1,NA\n\"3\",NA,NA,4,"
              "3\n\"4\",4,3,NA,NA\n",
              GRID),
        READS("     [,1] [,2] [,3] [,4]\n[1,]    2    0    0    4\n[2,]    0    4    1   NA\n[3,]  "
              "  0    0    4    3\n[4,]    4    3    0    0\n",
              GRID),
        READS(TWICE("A 2 0 0 4 A\nB 0 4 1 0 B\nC 0 0 4 3 C\nD 4 3 0 0 D\n"), GRID GRID),
        READS(TWICE("  a b c d\n4 2 0 0 4 4\n5 0 4 1 0 5\n6 0 0 4 3 6\n7 4 3 0 0 7\n  a b c d\n\n"),
              GRID GRID),
        READS("\"\",\"V1\",\"V2\",\"V3\",\"V4\"\n\"1\",2,0,0,\n\"2\",0,4,1,\n\"3\",0,0,4,\n\"4\",4,"
              "3,0,\n",
              "2000041000404300\n"),
        READS(",V1,V2,V3,V4\n1,2,0,0,\n2,0,4,1,\n3,0,0,4,\n4,4,3,0,\n", "2000041000404300\n"),
        READS("\"1\",2,0,0,\n\"2\",0,4,1,\n\"3\",0,0,4,\n\"4\",4,3,0,\n", "2000041000404300\n"),
        READS("V1,V2,V3,V4,\n1,2,0,0,\n2,0,4,1,\n3,0,0,4,\n4,3,0,0,\n", "1200204130044300\n"),
        READS("1,2,0,0,4,\n2,0,4,1,0,\n3,0,0,4,3,\n4,4,3,0,0,\n", GRID),
        READS("1 2 0 0 4\n2 0 4 1 0\n3 0 0 4 3\n4 4 3 0 0\n5 1 2 3 4\n6 3 4 1 2\n7 2 1 4 3\n8 4 3 "
              "2 1\n",
              GRID FULL "\n"),
        READS("1,,1,,\n2,3,,,\n3,,,2,\n4,,4,,\n", "0100300000200400\n"),
        READS("1,2,3,4,\n2,0,0,0,\n3,0,0,0,\n4,0,0,0,\n", "1234200030004000\n"),
        READS("1 1 1 1 1 1\n2 2 2 2 2 2\n3 3 3 3 3 3\n4 4 4 4 4 4\n5 5 5 5 5 5\n6 6 6 6 6 6\n",
              "111111222222333333444444555555666666\n"),
        READS(",2,,,4\n,,4,1,\n,,,4,3\n,4,3,,\n", GRID),
        READS(",,,,,\n,,Week 3,,,\n,,,,,\n,,2,,,4\n,,,4,1,\n,,,,4,3\n,,4,3,,\n", GRID),
        READS(",,,,\n,2,,,4\n,,4,1,\n,,,4,3\n,,,,\n", "line 1: either this empty row"),
        READS(",,,4,,,\n,,4,1,,,\n,,,,3,,\n,,3,,,,\n",
              "line 1: the grid's empty columns cannot be told"),
        READS(TWICE(TWICE("530070000 600195000 098000060 800060003\n")),
              "line 1: these numbers are too long for cells"),
        READS("<tr><td>2</td><td>0</td><td>0</td><td class=\"a\">4</td></tr>\n0 4 1 0\n0 0 4 3\n4 "
              "3 0 0\n",
              GRID),
        READS("G = [2 0 0 4; 0 4 1 0; ...\n 0 0 4 3; 4 3 0 0];\n", GRID),
        READS("[[2; 0; 0; 4]; [0; 4; 1; 0]; [0; 0; 4; 3]; [4; 3; 0; 0]]\n", GRID),
        READS("|2|||4|.\n||4|1||.\n|||4|3|.\n|4|3|||.\n", GRID),
        READS(ROWS "sudokuSolver.printSolutionToScreen();\nchecker.inspectAll\n", GRID),
    };
    check_examples(examples, COUNT(examples));
}

TEST(clauses_of_a_sat_problem_are_no_grid)
{
#define CLAUSES "line 1: these lines each end in 0"
    static const struct example examples[] = {
        READS(TWICE(TWICE("1 -2 3 0\n-4 2 -1 0\n")), CLAUSES),
        READS("c random\n" TIMES_14("11 12 13 14 15 16 17 18 19 0\n"), "line 2: these lines each"),
        READS(TWICE(TWICE("1 -2 3 -4 1 2 -3 4 -1 2 3 -4 -1 2 3 0\n")), CLAUSES),
        READS("1 -2 3 0 -4 2 -1 0 1 -2 3 0 -4 2 -1 0\n", CLAUSES),
        READS("1 2 3 0\n3 4 1 0\n2 1 4 0\n4 3 -1 0\n", "1 2 3 0 3 4 1 0 2 1 4 0 4 3 -1 0\n"),
    };
    check_examples(examples, COUNT(examples));
}

TEST(rows_or_cells_behind_names_never_pass_for_prose)
{
#define NAMES "these lines put a name before each row or cell"
    static const struct example examples[] = {
        READS("r[0] = 2004;\nr[1] = 410;\nr[2] = 4003;\nr[3] = 4300;\n" ROWS, "line 1: " NAMES),
        READS(ROWS "Row 1: 2..4\nRow 2: .41.\nRow 3: ..43\nRow 4: 43..\n", GRID "line 5: " NAMES),
        READS("A 2004\nB 0410\nC 0043\nD 4300\n" ROWS, "line 1: " NAMES),
        READS(TIMES_14("rows.add(\"530070000\");\n") ROWS, "line 1: " NAMES),
        READS(TIMES_14("grid[0][1] = 5;\n") ROWS, "line 1: " NAMES),
        READS(TIMES_14("time 0.0012\n") "nodes 1234\nguesses 5678\n" ROWS, GRID),
        READS("2,0,0,4.0,4,1,0.0,0,4,3.4,3,0,0\n", "line 1: a full stop stands between the rows"),
    };
    check_examples(examples, COUNT(examples));
}

TEST(a_row_of_blanks_and_a_rule_are_never_taken_for_each_other)
{
#define DASHES                                                                                     \
    "line 1: a line of \"-\" in this grid is a rule or a row of blanks; remove it, or give "       \
    "--blank='-'"
#define DASHED "2--4\n-41-\n----\n43--\n"
    static const struct example examples[] = {
        READS(DASHED, DASHES),
        READS(DASHED FULL_ROWS, DASHES),
        READS(DASHED FULL_ROWS, "2004041000004300\n" FULL "\n", {.blank = "-"}),
        READS("2--4\n-41-\n--43\n----\n", DASHES),
        READS("2-|-4\n-4|1-\n--|--\n43|--\n" FULL_ROWS, DASHES),
        READS("02 -- -- 04\n-- 04 01 --\n-- -- -- --\n04 03 -- --\n" FULL_ROWS, DASHES),
        READS("1234\n----\n2143\n4321\n" FULL_ROWS, DASHES),
        READS("2 0 0 4\n0 4 1 0\n- - - -\n0 0 4 3\n4 3 0 0\n", DASHES),
        READS("2 - - 4\n- 4 1 -\n- - - -\n- - 4 3\n4 3 - -\n", DASHES),
        READS("____\n____\n\n___1\n____\n=====\n_4__\n___4\n\n_21_\n__2_\n",
              "line 4: a line of \"_\""),
        READS("____\n____\n\n___1\n____\n=====\n_4__\n___4\n\n_21_\n__2_\n",
              "0000000000010000\n0400000402100020\n", {.blank = "_"}),
        READS("----\n-41-\n- - - -\n--43\n43--\n", "line 2: a line of \"-\""),
        READS("2--4\n-41-\n----\n--43\n43--\n", GRID),
        READS(TWICE("----\n2..4\n.41.\n----\n..43\n43..\n"), GRID GRID),
        READS(TWICE("2--4\n-41-\n----\n--43\n43--\n\n"), GRID GRID),
        READS(TWICE("|2|0|0|4|\n|--|--|--|--|\n|0|4|1|0|\n|0|0|4|3|\n|4|3|0|0|\n\n"), GRID GRID),
        READS(DASHED "\n1234\n", DASHES),
        READS("----\n--12\n----\n4--1\n\n----\n341-\n----\n--2-\n", "line 2: a line of \"-\""),
        READS("----\n----\n\n--43\n43--\n1234\n3412\n\n2143\n4321\n", "line 4: a line of \"-\""),
        READS("2--4\n-41-\n----\n----\n\n1234\n3412\n\n2143\n4321\n", DASHES),
        READS(TWICE("2--4\n-41-\n--+--\n--43\n43--\n"), GRID GRID),
        READS("----\n2--4\n-41-\n----\n--43\n43--\n----\n", GRID),
        /* If every row has only a mark, the grid is empty. */
        READS("____\n____\n____\n____\n", "0000000000000000\n"),
        READS("- - - -\n- - - -\n- - - -\n- - - -\n", "0000000000000000\n"),
        /* Each of these is two grids, in which whole rows are blank. */
        READS("----\n-3-4\n----\n32-1\n----\n--3-\n----\n--4-\n", "line 2: a line of \"-\""),
        READS("----\n4---\n3-12\n----\n3-4-\n----\n2---\n----\n", "line 2: a line of \"-\""),
        READS("----\n-3-4\n423-\n----\n-3-4\n2--3\n----\n----\n", "line 2: a line of \"-\""),
        READS("****\n****\n*******\n*31*\n***3\n***3\n**4*\n*******\n*1**\n*4**\n",
              "line 4: a line of \"*\""),
        READS("____\n____\n- - - -\n_1__\n2341\n_312\n_2_3\n- - - -\n_12_\n____\n",
              "line 4: a line of \"_\""),
    };
    check_examples(examples, COUNT(examples));
}

TEST(no_guess_makes_up_a_grid_or_hides_a_wrong_one)
{
    static const struct example examples[] = {
        READS("2..4\n.41.\n..43\n=======\n" ROWS, "line 1: the grid that starts here has 3 rows"),
        READS("1,2 3,,4\n3,4,1,2\n2,1,4,3\n4,3,2,1\n", "line 1: 5 cells"),
        READS("| 1 | 2 3 |   | 4 |\n3 4 1 2\n2 1 4 3\n4 3 2 1\n", "line 1: 5 cells"),
        READS("6xxxx3\n000001\n000000\n000000\n000000\n000020\n",
              "600003000001000000000000000000000020\n"),
        READS("1234x1234\n" TWICE(TWICE(TWICE("000000000\n"))), "1234012340"),
        READS(FULL " easy\n1234341221434325 easy\n", FULL "\nline 2: 1234341221434325 is an id or"),
        READS("1234341221434325 easy\n", "1 2 3 4 3 4 1 2 2 1 4 3 4 3 2 5\n", {.column = "1"}),
        READS("1 2 3 4 3 4 1 2 2 1 4 3 4 3 2 1\n" TWICE("1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16\n"),
              FULL "\n" TWICE("1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16\n"), {.size = 4}),
        READS(",3,,,,\n,,,,,\n\n,,,,,\n,,,,2,\n\n,6,1,,,\n,,,2,,1\n",
              "030000000000000000000020061000000201\n"),
    };
    check_examples(examples, COUNT(examples));
}

TEST(candidates_are_no_values)
{
    static const struct example examples[] = {
        READS("2 13 23 4\n13 4 1 2\n1 2 4 3\n4 3 124 1\n",
              "line 1: this grid has wrong values or pencil marks; give --blank=candidates"),
        READS("2 13 23 4\n13 4 1 2\n1 2 4 3\n4 3 124 1\n", "2 13 23 4 13 4 1 2 1 2 4 3 4 3 124 1\n",
              {.size = 4}),
        READS("2 13 23 4\n13 4 1 2\n1 2 4 3\n4 3 124 42\n", "2 0 0 4 0 4 1 2 1 2 4 3 4 3 0 42\n",
              {.blank = "candidates"}),
        READS(TWICE(ROWS) "2 13 23 4\n13 4 1 2\n1 2 4 3\n4 3 124 1\n",
              TWICE(GRID) "2 13 23 4 13 4 1 2 1 2 4 3 4 3 124 1\n"),
        READS(TIMES_14(TWICE(TWICE("12......."))) TIMES_14("12.......")
                  TWICE(TWICE("12......."
                              "12.......")) "12.......12................\n",
              "line 1: these rows repeat"),
        READS("2 13 23 4\n13 4 1 2\n1 2 4 3\n4 3 42 1\n", "2 13 23 4 13 4 1 2 1 2 4 3 4 3 42 1\n"),
        READS("2 12 12 4\n12 4 1 2\n1 2 4 3\n4 3 12 1\n", "2 12 12 4 12 4 1 2 1 2 4 3 4 3 12 1\n"),
        READS("+5+7+9+2+8+3+1+4+6+8+1+6+5+7+4+2+3+9+"
              "324169857257346981148925763693817425462731598735498612981652374\n",
              FULL9 "\n"),
        READS("1.345......3.5.....2..............8.1...567....3..67..1.3...7..1.3.5.7..........9\n",
              "line 1: these digits stand where candidates would"),
    };
    check_examples(examples, COUNT(examples));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rows_take_any_separator_and_frame),
        cmocka_unit_test(other_encodings_are_harmless_in_prose_and_refused_among_cells),
        cmocka_unit_test(what_surrounds_a_grid_is_not_cells),
        cmocka_unit_test(a_line_of_fields_gives_its_first_grid_or_its_column),
        cmocka_unit_test(lists_and_objects_read_however_they_are_wrapped),
        cmocka_unit_test(boxes_come_from_the_user_the_header_or_the_frame),
        cmocka_unit_test(symbols_and_wrong_values_come_through),
        cmocka_unit_test(damage_is_refused_at_its_line_after_the_grids_before_it),
        cmocka_unit_test(a_puzzle_with_an_unknown_blank_never_passes_for_prose),
        cmocka_unit_test(colons_for_blanks_are_refused_and_other_colons_are_not),
        cmocka_unit_test(a_line_gives_every_puzzle_but_no_solution),
        cmocka_unit_test(headings_name_the_column_of_the_puzzles),
        cmocka_unit_test(labels_and_margins_are_not_cells),
        cmocka_unit_test(clauses_of_a_sat_problem_are_no_grid),
        cmocka_unit_test(rows_or_cells_behind_names_never_pass_for_prose),
        cmocka_unit_test(a_row_of_blanks_and_a_rule_are_never_taken_for_each_other),
        cmocka_unit_test(no_guess_makes_up_a_grid_or_hides_a_wrong_one),
        cmocka_unit_test(candidates_are_no_values),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
