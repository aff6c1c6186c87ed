import java.nio.ByteBuffer;

/** A d16.5 to its mantissa, and the bytes allocated on the way. */
class Mantissas {
    public static void main(String[] arguments) {
        com.sun.management.ThreadMXBean thread = (com.sun.management.ThreadMXBean) java.lang.management.ManagementFactory.getThreadMXBean();
        int records = 128, count = 20_000_000, size = Trades.orders_log.MSG_SIZE;
        ByteBuffer data = ByteBuffer.allocateDirect(records * size);
        Trades.orders_log[] orders = new Trades.orders_log[records];
        for (int i = 0; i < records; i++) (orders[i] = new Trades.orders_log(data, i * size)).set_price(10150000 + i);
        // The last round is the warm one.
        for (int round = 1; round <= 3; round++) {
            long allocated = thread.getCurrentThreadAllocatedBytes(), started = System.nanoTime(), sum = 0;
            for (int i = 0; i < count; i++) sum += orders[i % records].get_price() - i % records;
            double time = (double) (System.nanoTime() - started) / count;
            allocated = thread.getCurrentThreadAllocatedBytes() - allocated;
            if (sum != 10150000L * count) throw new AssertionError();
            if (round == 3) System.out.printf(java.util.Locale.ROOT, "| Java | %.1f | %d |%n", time, allocated / count);
        }
    }
}
