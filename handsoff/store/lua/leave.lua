-- A waiter that was interrupted says that it no longer waits.
-- In: waiter.
stop_waiting(call.waiter)
flush()
return reply({})
