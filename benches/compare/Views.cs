// Reads a number, a decimal and a time from each of 2,048 records, in both forms.
using System;
using System.Diagnostics;
using System.IO;
using System.Linq;

static unsafe class Views
{
    const int Count = 2048, Passes = 200, Size = orders_log.MSG_SIZE;

    static long Measure(string what, Func<long> pass)
    {
        double Round()
        {
            var watch = Stopwatch.StartNew();
            for (int i = 0; i < Passes; i++) pass();
            return watch.Elapsed.TotalNanoseconds / Passes / Count;
        }
        double median = Enumerable.Range(0, 41).Select(_ => Round()).Order().ElementAt(20);
        long before = GC.GetAllocatedBytesForCurrentThread();
        long sum = pass();
        long allocated = GC.GetAllocatedBytesForCurrentThread() - before;
        Console.WriteLine($"| {what} | {median:F1} | {allocated / Count} |");
        return sum;
    }

    static int Main()
    {
        byte* bytes = (byte*)System.Runtime.InteropServices.NativeMemory.AllocZeroed(Count * Size);
        var stream = new UnmanagedMemoryStream(bytes, Count * Size, Count * Size, FileAccess.ReadWrite);
        var random = new Random(3);
        for (int i = 0; i < Count; i++)
            _ = new orders_log(stream, i * Size) { amount = i, price = random.Next() / 100000m, moment = new DateTime(2024, 3, 1).AddSeconds(i) };

        Console.WriteLine("| form | ns a record | bytes allocated |\n| --- | --: | --: |");
        long byClass = Measure("a class for each record", () =>
        {
            long sum = 0;
            for (int i = 0; i < Count; i++)
            {
                var order = new orders_log(stream, i * Size);
                sum += order.amount + order.price.GetHashCode() + order.moment.Ticks;
            }
            return sum;
        });
        long byView = Measure("a view", () =>
        {
            long sum = 0;
            for (int i = 0; i < Count; i++)
            {
                var order = new orders_log.View(new ReadOnlySpan<byte>(bytes + i * Size, Size));
                sum += order.amount + order.price.GetHashCode() + order.moment.Ticks;
            }
            return sum;
        });
        return byClass == byView ? 0 : 1;
    }
}
