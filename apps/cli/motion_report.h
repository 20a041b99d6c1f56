/* The parts of a report that show takes, scripts and gates. */
#ifndef SINEW_CLI_MOTION_REPORT_H
#define SINEW_CLI_MOTION_REPORT_H

#include "report.h"
#include "sinew/retarget.h"

/* A panel with the clip's body among the props. `script`, or NULL, marks the contacts on it.
 */
void report_add_performer(report *page, const char *title, const snw_clip *clip, uint32_t colour,
                          const snw_performance *among, const snw_script *script);
/* One more body in the last panel. The camera follows one. */
void report_add_body(report *page, const snw_clip *clip, uint32_t colour, bool is_followed);
/* The timeline, and the audit's failures. */
void report_add_script(report *page, const snw_performance *performance, const snw_script *script);
/* Each foot's speed and heading, under its spans. `result`, or NULL, is drawn beside the take. */
void report_add_foot_plots(report *page, const snw_clip *take, const snw_clip *result);
void report_add_gates(report *page, const snw_gates *gates);

#endif
