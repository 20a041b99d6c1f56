/* A balanced figure's state in a stored world. */
#ifndef SINEW_RAGDOLL_BALANCE_STORED_H
#define SINEW_RAGDOLL_BALANCE_STORED_H

#include "ragdoll/balance/state.h"
#include "world/stored/values.h"

extern const stored_layout STORED_BALANCE;
bool is_usable_balance(const balance_state *balance, snw_ragdoll_mode mode);

#endif
