-- A waiter that was interrupted says that it no longer waits.
-- In: waiter.
redis.call('ZREM', key.waiting(call.handle), call.waiter)
return reply({})
