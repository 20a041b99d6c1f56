/* Retargets the synthetic pole routine onto a body, prints the gates, and writes the result if given a name for it.
 * Usage: example_retarget [RIG [OUT.glb]] */
#include <sinew/io.h>
#include <sinew/sinew.h>

#include <stdio.h>

static snw_status retarget(const snw_clip *take, const snw_prop *pole, const snw_asset *body, const char *output,
                           snw_error *error) {
    snw_performance_def stage;
    snw_init_performance_def(&stage, sizeof stage);
    stage.take = take;
    stage.props = pole;
    stage.prop_count = 1;
    stage.loop = true;
    snw_performance *performance = NULL;
    snw_script *script = NULL;
    snw_status status = snw_create_performance(&stage, &performance, error);
    if (status == SNW_OK)
        status = snw_extract_script(performance, &script, error);

    snw_verdict verdict;
    for (int32_t i = 0; i < snw_get_span_count(script); i++)
        if (!snw_audit_span(performance, script, i, &verdict, sizeof verdict))
            puts(verdict.reason);

    snw_retarget_def def;
    snw_init_retarget_def(&def, sizeof def);
    def.performance = performance;
    def.script = script;
    def.body = snw_get_asset_info(body)->rig;
    snw_clip *result = NULL;
    snw_gates *gates = NULL;
    if (status == SNW_OK)
        status = snw_retarget(&def, &result, error);
    if (status == SNW_OK)
        status = snw_measure_gates(performance, script, result, &gates, error);

    const snw_gate *gate;
    for (int32_t i = 0; (gate = snw_get_gate(gates, i)); i++)
        printf("%-18s %7.3f %-3s %s\n", gate->name, gate->value, gate->unit, gate->ok ? "ok" : "FAILS");
    if (status == SNW_OK && output)
        status = snw_save_clip(result, body, "synthetic pole routine", output, error);
    snw_destroy_gates(gates);
    snw_destroy_clip(result);
    snw_destroy_script(script);
    snw_destroy_performance(performance);
    return status;
}

int main(int argc, char **argv) {
    snw_rig *performer = NULL;
    snw_clip *take = NULL;
    snw_script *truth = NULL;
    snw_asset *body = NULL;
    snw_prop pole;
    snw_error error;
    /* A take of your own comes from snw_load_take. */
    bool done = snw_create_mannequin("adult", 0, NULL, &performer, &error) == SNW_OK &&
                snw_create_pole_routine(performer, 60, &take, &truth, &pole, &error) == SNW_OK &&
                snw_load_rig(argc > 1 ? argv[1] : "stocky", NULL, &body, &error) == SNW_OK &&
                retarget(take, &pole, body, argc > 2 ? argv[2] : NULL, &error) == SNW_OK;
    if (!done)
        fprintf(stderr, "%s\n", error.message);
    snw_destroy_asset(body);
    snw_destroy_script(truth);
    snw_destroy_clip(take);
    snw_destroy_rig(performer);
    return !done;
}
