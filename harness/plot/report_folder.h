/* The folder that `bench plot` writes to. It may hold the user's own files too, so a report
 * replaces and deletes only what an earlier report wrote, and nobody has changed since. A hidden
 * file in the folder lists those files with their hashes.
 *
 * Functions that return int give an exit status. */
#ifndef HARNESS_REPORT_FOLDER_H
#define HARNESS_REPORT_FOLDER_H

#define REPORT_PAGE "index.html"

/* Checks that a report would not have to replace a page of the user's. It changes nothing. */
int report_folder_check(const char *folder);

/* Makes the folder if it is missing, and an empty one inside it in which to draft the report.
 * `*draft` becomes the absolute path of that one. The caller passes it to report_folder_publish or
 * remove_folder, and then frees it. */
int report_folder_draft(const char *folder, char **draft);

/* Puts the draft's files in place of the earlier report, and removes the draft. Where a file of the
 * user's has the name of a figure, it stays, and a message says so. */
int report_folder_publish(const char *folder, const char *draft);

#endif
